// The samples that the reader chose, added up. It is what a report with the same filters sees.

/**
 * @typedef {Cost & Path & {group: number}} Stack
 * @typedef {{own: Costs, total: Costs, isLowerBound: boolean}} FunctionCosts
 */

/** @type {StateKey[]} */
const SELECTION_KEYS = ["time", .../** @type {ThreadKey[]} */ (Object.keys(THREAD_KEYS))];

/**
 * The slices that "START,END" in elapsed seconds touches, the last excluded.
 * @param {string} text
 * @param {GraphData["times"]} times
 */
function parseSlices(text, times) {
	const [start, end] = text.split(",").map(bound => Math.round(1e9 * parseFloat(bound)));
	return times && start >= 0 && start < end && isFinite(end)
		? { from: Math.floor(start / times.step), to: Math.ceil(end / times.step) } : null;
}

/**
 * @param {Stack[]} stacks
 * @param {(stack: Stack) => number} keyOf
 */
function costsBy(stacks, keyOf) {
	/** @type {Map<number, Costs>} */
	const sums = new Map();
	for (const stack of stacks)
		getOrMake(sums, keyOf(stack), () => new Costs()).add(stack);
	return sums;
}

class SampleSelection {
	/**
	 * @param {Profile} profile
	 * @param {number} place of the event
	 * @param {State} state
	 */
	constructor(profile, place, state) {
		this.profile = profile;
		this.place = place;
		this.event = profile.graph.events[place];
		this.slices = parseSlices(state.get("time"), profile.graph.times);
		this.threads = new Map(profile.keys.filter(key => state.all(key).length)
			.map(key => [key, new Set(state.all(key))]));
		this.isPartial = Boolean(this.slices) || this.threads.size > 0;
		this.grouping = profile.keys.find(key => key === state.get("group")) || profile.keys[0] || "comm";
		this.stacks = this.stacksOf(track => track.event === place && !track.level);
		this.total = this.stacks.reduce((sum, stack) => sum.add(stack), new Costs());
		this.cutCosts = profile.cutCosts(place);
		this.functions = this.addUpFunctions();
	}

	/**
	 * @param {TrackData} track
	 * @param {ThreadKey} [ignored]
	 */
	hasThread(track, ignored) {
		return [...this.threads].every(([key, values]) => key === ignored ||
			key in track && (values.has(String(track[key])) || values.has(String(groupValue(track, key)))));
	}

	/** @param {TrackData} track */
	slicesOf(track) {
		const range = this.slices;
		return range ? track.slices.filter(([at]) => at >= range.from && at < range.to) : track.slices;
	}

	/** @param {(track: TrackData) => boolean} isWanted */
	stacksOf(isWanted) {
		const { profile } = this, nodeCount = profile.graph.nodes.length;
		/** @type {Map<number, Stack>} */
		const stacks = new Map();
		for (const track of profile.graph.tracks.filter(one => isWanted(one) && this.hasThread(one))) {
			const { label: group = NO_LABEL } = profile.groupOf(track, this.grouping) || {};
			const { side } = track, first = (2 * group + side) * nodeCount;
			for (const slice of this.slicesOf(track)) {
				forEachCell(track, slice, (node, samples, period) => {
					const stack = getOrMake(stacks, first + node, () => {
						const { labels, owner } = profile.pathTo(node);
						return { labels, owner, group, side, samples: 0, period: 0 };
					});
					stack.samples += samples;
					stack.period += period;
				});
			}
		}
		return [...stacks.values()];
	}

	/** Recursion counts once. What [rare calls] hide is known only for the whole capture. */
	addUpFunctions() {
		const { labels } = this.profile, lastStack = new Int32Array(labels.length).fill(-1);
		/** @type {Map<number, FunctionCosts>} */
		const functions = new Map();
		const fresh = () => ({ own: new Costs(), total: new Costs(), isLowerBound: false });
		this.stacks.forEach((stack, index) => {
			getOrMake(functions, stack.owner, fresh).own.add(stack);
			for (const label of stack.labels) {
				const called = labels[label].function;
				if (lastStack[called] !== index)
					getOrMake(functions, called, fresh).total.add(stack);
				lastStack[called] = index;
			}
		});
		for (const [label, { samples, period }] of functions.has(RARE_CALLS) ? this.cutCosts : []) {
			const costs = getOrMake(functions, label, fresh);
			costs.isLowerBound = this.isPartial;
			for (const side of this.isPartial ? [] : [NEW, BASE])
				costs.total.add({ side, samples: samples[side], period: period[side] });
		}
		return functions;
	}

	/**
	 * The period, unless the capture gives 0 for all of them.
	 * @param {Costs} costs
	 */
	measure(costs, side = NEW) {
		return (this.total.period[side] ? costs.period : costs.samples)[side];
	}

	/** @param {Costs} costs */
	share(costs, side = NEW, prefix = "") {
		return shareCell(this.measure(costs, side), this.measure(this.total, side), prefix);
	}

	/**
	 * Its share, cost and samples.
	 * @param {Costs} costs
	 */
	figures(costs, side = NEW, prefix = "") {
		return [cellText(this.share(costs, side, prefix)), cost(costs.period[side], this.event),
			counted(costs.samples[side], "sample")];
	}

	/** Elapsed nanoseconds, the end excluded; nothing if samples have no times. */
	span() {
		const { times } = this.profile.graph;
		if (!times || !this.slices)
			return times && { start: times.first, end: times.last };
		return { start: this.slices.from * times.step, end: this.slices.to * times.step };
	}
}
