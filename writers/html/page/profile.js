// The whole capture's costs by thread, time and stack, which selections are taken from.

/** By enum pd_side. A capture by itself is the new side. */
const BASE = 0, NEW = 1;
/** By enum pd_label_kind. */
const THREAD = 0, MERGED = 6, ADDRESS = 7;
const NO_LABEL = -1, RARE_CALLS = 0, NO_SLICE = -1;
/** @type {Record<ThreadKey, string>} */
const THREAD_KEYS = { comm: "name", pid: "process", tid: "thread", host: "host", input: "input" };

/**
 * @typedef {object} Label
 * @property {string} name
 * @property {string} dso
 * @property {number} kind
 * @property {boolean} isInlined
 * @property {number} function the first label with that name and object
 *
 * @typedef {object} Path
 * @property {number[]} labels outermost first
 * @property {number} owner the function, or the address, that a report gives its samples to
 *
 * @typedef {object} Group the threads that have one value of a key
 * @property {number} label
 * @property {string} name
 * @property {string | undefined} value
 *
 * @typedef {{side: number, samples: number, period: number}} Cost
 */

/** A sum for each side. */
class Costs {
	constructor() {
		this.samples = [0, 0];
		this.period = [0, 0];
	}

	/** @param {Cost} cost */
	add({ side, samples, period }) {
		this.samples[side] += samples;
		this.period[side] += period;
		return this;
	}
}

/**
 * @template Key, Value
 * @param {Map<Key, Value>} map
 * @param {Key} key
 * @param {() => Value} make
 */
function getOrMake(map, key, make) {
	let value = map.get(key);
	if (value === undefined)
		map.set(key, value = make());
	return value;
}

/**
 * What puts @track in a group. A pid or a tid is of one input, so with several it is ID@INPUT.
 * @param {TrackData} track
 * @param {ThreadKey} key
 */
function groupValue(track, key) {
	if (!(key in track))
		return undefined;
	const isId = key === "pid" || key === "tid";
	return isId && track.input ? `${track[key]}@${track.input}` : String(track[key]);
}

/**
 * @param {TrackData} track
 * @param {number[]} slice
 * @param {(node: number, samples: number, period: number) => void} visit
 */
function forEachCell({ period }, slice, visit) {
	for (let at = 1, node = 0; at < slice.length; at += period ? 2 : 3)
		visit(node += slice[at], slice[at + 1], period ? period * slice[at + 1] : slice[at + 2]);
}

/**
 * @param {TrackData} track
 * @param {number[][]} slices
 * @returns {Cost}
 */
function costOfSlices(track, slices) {
	const sum = { side: track.side, samples: 0, period: 0 };
	for (const slice of slices) {
		forEachCell(track, slice, (_, samples, period) => {
			sum.samples += samples;
			sum.period += period;
		});
	}
	return sum;
}

class Profile {
	/** @param {GraphData} graph */
	constructor(graph) {
		this.graph = graph;
		/** @type {Label[]} Those of functions, and then those of groups. */
		this.labels = graph.labels.map(([name, dso, kind, inlined, back], label) =>
			({ name, dso, kind, isInlined: inlined > 0, function: label - back }));
		/** @type {Map<string, number[]>} */
		this.functions = new Map();
		this.labels.forEach(({ name }, label) => getOrMake(this.functions, name, () => []).push(label));
		/** @type {Map<number, Path>} by node */
		this.paths = new Map();
		this.keys = /** @type {ThreadKey[]} */ (Object.keys(THREAD_KEYS))
			.filter(key => graph.tracks.some(track => key in track));
		this.groups = new Map(this.keys.map(key => [key, this.groupBy(key)]));
		this.hasInlined = this.labels.some(label => label.isInlined && label.kind !== MERGED);
		// Some function's parent is not the root.
		this.hasStacks = graph.nodes.some((back, at) =>
			at % 2 === 0 && back < at / 2 && this.labels[graph.nodes[at + 1]].kind !== ADDRESS);
	}

	/**
	 * A process is named after its main thread, and after exec by the name that it ran most under.
	 * @param {ThreadKey} key
	 * @param {TrackData[]} tracks
	 */
	nameOfGroup(key, tracks) {
		const value = tracks[0][key];
		if (value === undefined)
			return this.graph.mergedBelow.threads ? "[rare threads]" : "[unknown]";
		if (key !== "pid" && key !== "tid")
			return String(value);
		const main = tracks.filter(track => track.tid === track.pid);
		const [{ comm = "" }] = (main.length ? main : tracks)
			.map(track => ({ comm: track.comm, ...costOfSlices(track, track.slices) }))
			.sort((a, b) => b.samples - a.samples);
		const { input } = tracks[0];
		return `${comm} (${key} ${value}${input ? ` in ${input}` : ""})`.trim();
	}

	/** @param {ThreadKey} key */
	groupBy(key) {
		/** @type {Map<string | undefined, TrackData[]>} */
		const members = new Map();
		for (const track of this.graph.tracks)
			getOrMake(members, groupValue(track, key), () => []).push(track);
		return new Map([...members].map(([value, tracks]) => {
			const name = this.nameOfGroup(key, tracks), label = this.labels.length;
			this.labels.push({ name, dso: "", kind: THREAD, isInlined: false, function: label });
			return [value, { label, name, value }];
		}));
	}

	/**
	 * @param {TrackData} track
	 * @param {ThreadKey} key
	 * @returns {Group | undefined} nothing if no thread has the key
	 */
	groupOf(track, key) {
		const groups = this.groups.get(key);
		return groups && groups.get(groupValue(track, key));
	}

	/** @param {number} node */
	pathTo(node) {
		return getOrMake(this.paths, node, () => {
			const { nodes, isComparison } = this.graph, inward = [];
			for (let at = node; at; at -= nodes[2 * at])
				inward.push(nodes[2 * at + 1]);
			const owner = inward.find(label => !this.labels[label].isInlined) || inward[0];
			// A rebuilt program may inline other calls.
			const labels = inward.filter(label => this.labels[label].kind !== ADDRESS)
				.map(label => isComparison ? this.labels[label].function : label).reverse();
			return { labels, owner: this.labels[owner].function };
		});
	}

	/**
	 * The one in @dso if there is one, as a table may not say which it means.
	 * @param {string} name
	 * @param {string} dso
	 */
	findFunction(name, dso) {
		const named = (this.functions.get(name) || []).filter(label =>
			this.labels[label].kind !== ADDRESS);
		const [found] = [...named.filter(label => this.labels[label].dso === dso), ...named];
		return found === undefined ? NO_LABEL : this.labels[found].function;
	}

	/**
	 * By function, the cost of the stacks in which it occurs only inside [rare calls].
	 * @param {number} event
	 */
	cutCosts(event) {
		/** @type {Map<number, Costs>} */
		const costs = new Map(), numbers = this.graph.cutCosts;
		for (let at = 0; at < numbers.length; at += 4) {
			const [place, label, samples, period] = numbers.slice(at, at + 4);
			if (place >> 1 === event)
				getOrMake(costs, label, () => new Costs()).add({ side: place & 1, samples, period });
		}
		return costs;
	}
}
