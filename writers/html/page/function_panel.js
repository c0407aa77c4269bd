// One function's callers and callees.

/**
 * The cost of each function that is @step frames inward from @chosen, counted once in a stack.
 * @param {SampleSelection} selection
 * @param {number} chosen
 * @param {-1 | 1} step
 */
function neighboursOf({ stacks, profile: { labels } }, chosen, step) {
	/** @type {Map<number, {costs: Costs, lastStack: number}>} */
	const neighbours = new Map();
	const fresh = () => ({ costs: new Costs(), lastStack: -1 });
	stacks.forEach((stack, index) => {
		stack.labels.forEach((label, at) => {
			const next = labels[label].function === chosen && labels[stack.labels[at + step]];
			const neighbour = next && getOrMake(neighbours, next.function, fresh);
			if (neighbour && neighbour.lastStack !== index) {
				neighbour.costs.add(stack);
				neighbour.lastStack = index;
			}
		});
	});
	return neighbours;
}

class FunctionPanel {
	/** @param {View} view */
	constructor(view) {
		this.view = view;
		this.name = element("p", { class: "function-name" });
		this.figures = element("p", { class: "muted function-figures" });
		this.grids = [new Grid(view.functionLink), new Grid(view.functionLink)];
		const filter = filterBox("callers and callees",
			query => this.grids.forEach(grid => grid.draw(query)));
		const close = button("Close", () => view.state.change({ function: "", dso: "" }), { id: "close" });
		const halves = ["Callers", "Callees"].map((title, i) =>
			element("div", { id: `table-${title.toLowerCase()}` }, element("h3", {}, title),
				this.grids[i].element));
		this.element = panel("function", "Callers and callees", [filter, close], this.name, this.figures,
			element("div", { class: "halves" }, ...halves));
	}

	/**
	 * @param {SampleSelection} selection
	 * @param {Map<number, {costs: Costs}>} neighbours
	 */
	table(selection, neighbours) {
		const { comparison } = this.view, { event } = selection;
		const rows = [...neighbours].map(([label, { costs }]) => [selection.share(costs),
			costCell(costs.period[BASE], event), costCell(costs.period[NEW], event),
			...functionCells(selection, label)]);
		return makeTable("calls", [["share", comparison ? "New share" : "Share", "share"],
			["base", comparison ? "Base" : undefined],
			["period", comparison ? "New" : unitOf(event).title], ["symbol", "Symbol", "key"],
			["dso", undefined, "key"]], ranked(rows, 0, 1));
	}

	/** @param {SampleSelection} selection */
	show(selection) {
		const chosen = this.view.chosenFunction(), { comparison } = this.view;
		this.element.hidden = chosen === NO_LABEL;
		if (chosen === NO_LABEL)
			return;
		const { name, dso } = selection.profile.labels[chosen];
		const { own = new Costs(), total = new Costs(), isLowerBound = false } =
			selection.functions.get(chosen) || {};
		/** @type {(title: string, costs: Costs, prefix: string) => string} */
		const line = (title, costs, prefix) =>
			`${title} ${selection.figures(costs, NEW, prefix).join(" · ")}` +
			(comparison ? ` · change ${comparison.change(costs)}` : "");
		const lines = [dso, line("Total", total, isLowerBound ? "≥ " : ""), line("Self", own, "")];
		if (selection.cutCosts.has(chosen))
			lines.push("Its calls inside [rare calls] are not listed.");
		this.name.textContent = name;
		setChildren(this.figures, lines.map(text => element("span", {}, text)));
		this.grids[0].show(this.table(selection, neighboursOf(selection, chosen, -1)));
		this.grids[1].show(this.table(selection, neighboursOf(selection, chosen, 1)));
	}
}
