// The flame graph with its controls: what frames look like, and what they say.

const INLINING_NOTE = "Inlined functions have frames of their own, in italics. Like a report, " +
	"the table counts their code in the Self of the function that holds it.";

/** @param {GraphData["mergedBelow"]} shares */
function mergingNotes({ calls, functions, threads }) {
	const below = (/** @type {number} */ share) => `below ${ROUNDED.format(100 * share)}% of the capture`;
	return [
		calls ? `To keep this page small, calls ${below(calls)} are merged into [rare calls], which ` +
			"hides the callers between there and the sampled function. Self stays exact, and so does " +
			"Total for the whole capture. In a selection, and among callers and callees, what is " +
			"hidden is missing; ≥ marks a Total that may be too low." : "",
		functions ? `Functions ${below(functions)} are merged into [rare functions], and cannot be ` +
			"searched for. The figures of all others stay exact." : "",
		threads ? `Names, processes and threads ${below(threads)} are merged into [rare threads], and ` +
			"cannot be selected." : "",
	];
}

/**
 * Each direction has its own zoom, and shows only the stacks in the other's. So Invert keeps the place.
 * @param {Frame} whole not inverted
 * @param {State} state
 */
function frameTreeFor(whole, state) {
	const { labels, stacks } = whole;
	if (state.isOn("invert")) {
		const other = whole.follow(state.get("zoom"));
		return { other, root: new Frame(labels, true, other.stacks) };
	}
	if (!state.get("inverted-zoom"))
		return { other: whole, root: whole };
	const other = new Frame(labels, true, stacks).follow(state.get("inverted-zoom"));
	return { other, root: new Frame(labels, false, other.stacks) };
}

/** @implements {FlameLook} */
class FlamePanel {
	/**
	 * @param {View} view
	 * @param {SampleSelection} selection
	 */
	constructor(view, selection) {
		const { state, data } = view, { graph, labels } = selection.profile;
		this.view = view;
		this.selection = selection;
		this.labels = labels;
		this.whole = this.root = this.other = new Frame(labels, false, selection.stacks);
		this.treeKey = "";
		this.side = NEW;
		this.search = new Search(selection, "", NO_LABEL);
		this.status = element("div", { id: "flame-status", "aria-live": "polite" });
		this.found = element("output", { id: "found", for: "search" });
		this.warning = element("p", { class: "notice" });
		this.input = searchBox({
			id: "search", placeholder: "Search  ( / )", "aria-label": "Search the flame graph",
			title: "Text, or a /regular expression/",
		}, text => state.change({ search: text }, "search"));
		this.toggles = {
			base: state.toggle("base", "Base widths", "Draw the base, to see what has gone"),
			shares: state.toggle("shares", "Compare shares", "Colour by share of the total, not by cost",
				data.facts.normalize === true),
			// Its default depends on the event, so both choices go into the URL.
			byFunction: toggle("by-function", "By function",
				"Colour by each function's change, wherever it is called",
				isOn => state.change({ "by-function": String(Number(isOn)) })),
			invert: state.toggle("invert", "Invert",
				"Start from where the samples fell, above their callers"),
		};
		const toggles = graph.isComparison ? Object.values(this.toggles) : [this.toggles.invert];
		this.reset = button("Reset zoom", () => this.onZoom(null), { id: "reset" });
		/** @type {FlameGraph} */
		this.flame = new FlameGraph(this, this.root);
		this.element = panel("flame-panel", graph.isComparison ? "Differential flame graph" : "Flame graph",
			[this.found, this.input, ...toggles, this.reset],
			this.warning, element("div", {}, this.flame.element, this.status), this.legend(),
			...footnotes(this.caveats()));
		addEventListener("keydown", event => {
			if (event.key === "/" && !(event.target instanceof HTMLInputElement)) {
				event.preventDefault();
				this.input.focus();
			}
		});
	}

	legend() {
		const { graph } = this.selection.profile;
		const isMerged = graph.mergedBelow.calls + graph.mergedBelow.functions > 0;
		const kinds = new Set(this.labels.map(label => label.kind)
			.filter(kind => isMerged || kind !== MERGED));
		const items = graph.isComparison
			? [legendItem(changeColor(0.8), "Costs more"), legendItem(changeColor(0), "No clear change"),
				legendItem(changeColor(-0.8), "Costs less")]
			: KINDS.flatMap(({ name }, kind) =>
				kinds.has(kind) ? [legendItem(kindColor(kind), name)] : []);
		return element("div", { class: "legend" }, ...items);
	}

	caveats() {
		const { facts, filters } = this.view.data, { graph, hasStacks, hasInlined } = this.selection.profile;
		const hasRuns = Number(facts.base_runs) > 1 || Number(facts.new_runs) > 1;
		return [hasRuns ? "The graph shows the first run of each side." : "",
			facts.children && filters.symbol && graph.isComparison
				? "With --children, --symbol picks the table's rows. The graph has all functions." : "",
			hasStacks ? "" : "This capture has no call stacks; 'perf record -g' records them.",
			hasInlined ? INLINING_NOTE : "", ...mergingNotes(graph.mergedBelow)];
	}

	/** @param {SampleSelection} selection */
	show(selection) {
		const { state, comparison } = this.view, isInverted = state.isOn("invert");
		const [zoom, otherZoom] = this.zoomKeys().map(key => state.get(key));
		const treeKey = `${isInverted} ${otherZoom}`;
		if (selection !== this.selection)
			this.whole = new Frame(this.labels, false, selection.stacks);
		if (selection !== this.selection || treeKey !== this.treeKey)
			({ root: this.root, other: this.other } = frameTreeFor(this.whole, state));
		this.selection = selection;
		this.treeKey = treeKey;
		this.side = comparison && state.isOn("base") ? BASE : NEW;
		this.search = new Search(selection, state.get("search").trim(), this.view.chosenFunction());
		setPressed(this.toggles.base, this.side === BASE);
		setPressed(this.toggles.shares, comparison !== null && comparison.comparesShares);
		setPressed(this.toggles.byFunction, comparison !== null && comparison.isByFunction);
		setPressed(this.toggles.invert, isInverted);
		if (this.input.value !== state.get("search"))
			this.input.value = state.get("search");
		this.warning.textContent = comparison ? comparison.warning() : "";
		this.reset.disabled = !zoom && !otherZoom;
		this.flame.show(this.root.follow(zoom));
		this.found.value = this.search.summary(this.whole, this.flame.zoomed, this.side);
	}

	/** @returns {StateKey[]} that of the direction shown, then the other's */
	zoomKeys() {
		return this.view.state.isOn("invert") ? ["inverted-zoom", "zoom"] : ["zoom", "inverted-zoom"];
	}

	/** @param {Frame | null} frame */
	onZoom(frame) {
		this.view.state.change(frame ? { [this.zoomKeys()[0]]: frame.route() } : NO_ZOOM);
	}

	/** @param {Frame} frame */
	weight(frame) {
		return this.selection.measure(frame.total, this.side);
	}

	/** @param {Frame} frame */
	name(frame) {
		if (frame.parent)
			return frame.labelled.name;
		const { event, isPartial } = this.selection;
		const all = `${isPartial ? "selected" : "all"} ${event.name}`;
		const way = frame.isInverted ? "under" : "ending through";
		return this.other.parent ? `${all} ${way} ${fittedName(this.other.labelled.name, 0)}` : all;
	}

	/**
	 * A group's name is no function's, and its pid must not be dropped as parameters are.
	 * @param {Frame} frame
	 * @param {number} room
	 */
	caption(frame, room) {
		return frame.labelled.kind === THREAD ? this.name(frame) : fittedName(this.name(frame), room);
	}

	/** @param {Frame} frame */
	holdsMatch(frame) {
		const marks = (/** @type {number} */ label) => this.search.marks(label);
		return this.search.isActive && (marks(frame.label) ||
			frame.stacks.some(stack => stack.side === this.side && frame.leadsTo(stack, marks)));
	}

	/**
	 * @param {Frame} frame
	 * @param {HTMLElement} box
	 */
	paint(frame, box) {
		const { name, kind, isInlined } = frame.labelled;
		const { comparison } = this.view;
		box.classList.toggle("inlined", isInlined);
		if (this.search.isActive)
			box.classList.add(this.search.marks(frame.label) ? "match" : "other");
		box.style.backgroundColor = comparison ? comparison.color(frame) : kindColor(kind, name);
	}

	/**
	 * @param {Frame} frame
	 * @returns {string[][]} rows with a title and figures
	 */
	figures(frame) {
		if (this.view.comparison)
			return this.view.comparison.describe(frame);
		const rows = [["Total", ...this.selection.figures(frame.total)]];
		const { kind, isInlined } = frame.labelled;
		if (frame.isInverted || kind === THREAD)
			return rows;
		const alone = frame.costWhere(stack => !frame.leadsTo(stack, () => true));
		const withInlined = frame.costWhere(stack =>
			!frame.leadsTo(stack, label => !this.labels[label].isInlined));
		if (isInlined || withInlined.samples[NEW] === alone.samples[NEW])
			return [...rows, ["Self", ...this.selection.figures(alone)]];
		return [...rows, ["Self", ...this.selection.figures(withInlined)],
			["Self, less inlined code", ...this.selection.figures(alone)]];
	}

	/** @param {Frame} frame */
	origin(frame) {
		const { dso, isInlined } = frame.labelled;
		return isInlined ? `${dso} (inlined)` : dso;
	}

	/** @param {Frame} frame */
	describe(frame) {
		const [heading, figures] = tooltipContent(this.name(frame), this.figures(frame));
		return [heading, element("div", { class: "muted" }, this.origin(frame)), figures];
	}

	/**
	 * All that the tooltip has, since a finger cannot point.
	 * @param {Frame} frame
	 */
	onSelect(frame) {
		const figures = this.figures(frame).map(([title, ...values]) =>
			element("span", { class: "figures" }, `${title} ${values.join(" · ")}`));
		const more = this.origin(frame) && button("Callers and callees",
			() => this.view.chooseFunction(frame.label, {}), { id: "calls", class: "link" });
		this.status.classList.toggle("pinned", frame.parent !== null);
		setChildren(this.status, [element("bdi", {}, this.name(frame)),
			element("span", { class: "muted" }, this.origin(frame)), ...figures, more]);
	}
}
