// The flame graph with its controls: what frames look like, and what they say.

/**
 * Text is found as it is, as names are full of brackets and stars; /slashes/ make a pattern.
 * @param {string} query
 * @returns {(name: string) => boolean}
 * @throws {SyntaxError}
 */
function matcherFor(query) {
	if (query.length > 2 && query.startsWith("/") && query.endsWith("/")) {
		const pattern = new RegExp(query.slice(1, -1));
		return name => pattern.test(name);
	}
	const lower = query.toLowerCase();
	return name => name.toLowerCase().includes(lower);
}

/** @implements {FlameLook} */
class FlamePanel {
	/**
	 * @param {GraphData} graph
	 * @param {PageData["facts"]} facts
	 */
	constructor(graph, facts) {
		this.graph = graph;
		this.stacks = new Stacks(graph);
		this.isComparison = graph.sides > 1;
		this.comparesShares = facts.normalize === true;
		this.event = 0;
		this.side = NEW;
		this.isInverted = false;
		/** @type {boolean[] | null} by label */
		this.matches = null;
		this.status = element("div", { id: "flame-status", "aria-live": "polite" });
		this.found = element("output", { id: "found", for: "search" });
		this.search = element("input", {
			id: "search", type: "search", placeholder: "Search  ( / )", spellcheck: "false",
			"aria-label": "Search the flame graph", title: "Text, or a /regular expression/",
		});
		this.search.addEventListener("input", () => this.find());
		this.reset = button("Reset zoom", () => this.flame.zoom(this.flame.root), { id: "reset" });
		/** @type {FlameGraph} */
		this.flame = new FlameGraph(this, new CallerFrame(this.stacks, null, 0));
		this.element = panel("flame-panel",
			this.isComparison ? "Differential flame graph" : "Flame graph", this.controls(),
			this.flame.element,
			element("div", { class: "panel-foot" }, this.status, this.legend()),
			...this.caveats(facts).map(text => element("p", { class: "footnote" }, text)));
		addEventListener("keydown", event => {
			if (event.key === "/" && !(event.target instanceof HTMLInputElement)) {
				event.preventDefault();
				this.search.focus();
			}
		});
	}

	controls() {
		const invert = toggle("invert", "Invert", "Start from where the samples fell, above their " +
			"callers", pressed => {
			this.isInverted = pressed;
			this.showEvent(this.event);
		});
		const base = toggle("base", "Base widths", "Draw the base, to see what has gone", pressed => {
			this.side = pressed ? BASE : NEW;
			this.showEvent(this.event);
		});
		const shares = toggle("shares", "Compare shares", "Colour by share of the total, not by cost",
			pressed => {
				this.comparesShares = pressed;
				this.flame.draw();
			}, this.comparesShares);
		return [this.found, this.search, ...this.isComparison ? [base, shares] : [], invert,
			this.reset];
	}

	legend() {
		const kinds = new Set(this.graph.labels.map(label => label[2]));
		const items = this.isComparison
			? [legendItem(changeColor(0.8), "Costs more"), legendItem(changeColor(0), "No clear change"),
				legendItem(changeColor(-0.8), "Costs less")]
			: KINDS.flatMap(({ name }, kind) =>
				kinds.has(kind) ? [legendItem(kindColor(kind), name)] : []);
		return element("div", { class: "legend" }, ...items);
	}

	/** @param {PageData["facts"]} facts */
	caveats(facts) {
		const texts = [], share = ROUNDED.format(100 * this.graph.foldedBelow);
		if (Number(facts.base_runs) > 1 || Number(facts.new_runs) > 1)
			texts.push("The graph shows the first run of each side.");
		if (!this.graph.events.some(event => event.hasStacks))
			texts.push("This capture has no call stacks; 'perf record -g' records them.");
		if (this.graph.foldedBelow)
			texts.push(`To keep this page small, calls below ${share}% are merged into [rare calls]. ` +
				"Every function still has all of its own cost.");
		return texts;
	}

	/** @param {number} event its place in the graph's list */
	showEvent(event) {
		this.event = event;
		this.flame.show(this.isInverted ? CalleeFrame.above(this.stacks, event)
			: new CallerFrame(this.stacks, null, event));
		this.countMatches();
	}

	/**
	 * Searches for one function alone.
	 * @param {string} name
	 */
	findExactly(name) {
		this.search.value = `/^${name.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")}$/`;
		this.flame.zoom(this.flame.root);
		this.find();
		this.element.scrollIntoView({ block: "nearest" });
	}

	find() {
		let problem = "";
		try {
			const matches = matcherFor(this.search.value);
			this.matches = this.search.value ? this.graph.labels.map(([name]) => matches(name)) : null;
		} catch (error) {
			this.matches = null;
			problem = "Not a valid pattern";
		}
		this.flame.draw();
		this.countMatches(problem);
	}

	countMatches(otherwise = "") {
		const costs = this.matches && this.stacks.matchingCost(this.event, this.matches);
		this.found.value = !costs ? otherwise
			: samplesOf(costs, this.side) ? `${this.share(costs, this.side)} matched` : "No match";
	}

	/**
	 * @param {Float64Array} costs
	 * @param {number} side
	 */
	share(costs, side) {
		return percent(this.measure(costs, side), this.measure(this.flame.root.total, side));
	}

	/**
	 * The period, unless the capture gives 0 for all of them.
	 * @param {Float64Array} costs
	 * @param {number} side
	 */
	measure(costs, side) {
		return (periodOf(this.flame.root.total, side) ? periodOf : samplesOf)(costs, side);
	}

	baseScale() {
		const total = this.flame.root.total;
		return this.comparesShares ? periodOf(total, NEW) / (periodOf(total, BASE) || 1) : 1;
	}

	/** @param {Float64Array} costs */
	change(costs) {
		const base = periodOf(costs, BASE) * this.baseScale(), rise = periodOf(costs, NEW) - base;
		return base ? (rise > 0 ? "+" : "") + percent(rise, base) : "new";
	}

	/** @param {Frame} frame */
	weight(frame) {
		return this.measure(frame.total, this.side);
	}

	/** @param {Frame} frame */
	name(frame) {
		return frame.parent ? this.graph.labels[frame.label][0]
			: `all ${this.graph.events[this.event].name}`;
	}

	/**
	 * @param {Frame} frame
	 * @param {HTMLElement} box
	 */
	paint(frame, box) {
		const [name, , kind, inlined] = frame.parent ? this.graph.labels[frame.label] : ["", "", 0, 0];
		if (inlined)
			box.classList.add("inlined");
		if (this.matches)
			box.classList.add(this.matches[frame.label] ? "match" : "other");
		box.style.backgroundColor = this.isComparison
			? changeColor(changeStrength(frame.total, this.baseScale())) : kindColor(kind, name);
	}

	/** @param {Frame} frame */
	describe(frame) {
		/** @type {(title: string, costs: Float64Array, side: number) => string[]} */
		const row = (title, costs, side) => [title, this.share(costs, side),
			cost(periodOf(costs, side), this.graph.events[this.event]),
			counted(samplesOf(costs, side), "sample")];
		const rows = this.isComparison
			? [row("Base", frame.total, BASE), row("New", frame.total, NEW),
				["Change", this.change(frame.total)]]
			: [row("Total", frame.total, NEW), ...frame.own ? [row("Self", frame.own, NEW)] : []];
		const [heading, figures] = tooltipContent(this.name(frame), rows);
		const [, dso, , inlined] = frame.parent ? this.graph.labels[frame.label] : ["", "", 0, 0];
		return [heading, element("div", { class: "muted" }, dso, inlined ? " (inlined)" : ""), figures];
	}

	/** @param {Frame} frame */
	onSelect(frame) {
		const figures = [this.share(frame.total, this.side),
			counted(samplesOf(frame.total, this.side), "sample")];
		if (this.isComparison)
			figures.push(`change ${this.change(frame.total)}`);
		setChildren(this.status, [element("bdi", {}, this.name(frame)),
			element("span", { class: "muted" }, figures.join(" · "))]);
		this.reset.disabled = !this.flame.zoomed.parent;
	}
}
