// What is particular to a comparison: how its stacks pair, and how its figures are worded.

/** Stacks pair badly where their roots have this much less in common than their own functions. */
const LEAST_ROOT_MISMATCH = 0.1;

/**
 * The share of the cost that both sides have under the same keys.
 * @param {SampleSelection} selection
 * @param {(stack: Stack) => number} keyOf
 */
function overlap(selection, keyOf) {
	return [...costsBy(selection.stacks, keyOf).values()].reduce((sum, costs) =>
		sum + Math.min(...[NEW, BASE].map(side => cellNumber(selection.share(costs, side)) / 100)), 0);
}

class Comparison {
	/**
	 * @param {SampleSelection} selection
	 * @param {State} state
	 * @param {PageData["facts"]} facts
	 */
	constructor(selection, state, facts) {
		const { period } = selection.total;
		this.selection = selection;
		this.facts = facts;
		this.rootsDiffer = overlap(selection, stack => stack.labels[0]) + LEAST_ROOT_MISMATCH <
			overlap(selection, stack => stack.owner);
		this.isByFunction = state.isOn("by-function", this.rootsDiffer);
		this.comparesShares = state.isOn("shares", facts.normalize === true);
		this.baseScale = this.comparesShares ? period[NEW] / (period[BASE] || 1) : 1;
	}

	/**
	 * What the colour of @frame stands for. By function, that is what the table compares.
	 * @param {Frame} frame
	 */
	costsOf(frame) {
		const costs = this.isByFunction && this.selection.functions.get(frame.label);
		if (!costs)
			return frame.total;
		return this.facts.children ? costs.total : costs.own;
	}

	/** @param {Frame} frame */
	color(frame) {
		return changeColor(changeStrength(this.costsOf(frame), this.baseScale));
	}

	/** @param {Costs} costs */
	change({ period }) {
		const base = period[BASE] * this.baseScale, rise = period[NEW] - base;
		if (!base)
			return rise ? "new" : "none";
		return (rise > 0 ? "+" : "") + percent(rise, base);
	}

	/**
	 * @param {Frame} frame
	 * @returns {string[][]}
	 */
	describe(frame) {
		const costs = this.costsOf(frame);
		const scope = this.facts.children ? "total, everywhere" : "self, everywhere";
		const suffix = costs === frame.total ? "" : ` (${scope})`;
		return [[`Base${suffix}`, ...this.selection.figures(costs, BASE)],
			[`New${suffix}`, ...this.selection.figures(costs, NEW)],
			[this.comparesShares ? "Change of share" : "Change", this.change(costs)]];
	}

	/** What the reader must know before looking at the colours. */
	warning() {
		if (!this.rootsDiffer)
			return "";
		return "The two sides' stacks start from different functions, so they do not pair. " +
			(this.isByFunction ? "Each frame has the colour of its function's change, as in the table."
				: "The colours show that, and not a change in cost; choose By function.");
	}
}

/**
 * An interval of percentages, in the same words for a rise and for a fall.
 * @param {Cell | undefined} low
 * @param {Cell | undefined} high
 */
function wordInterval(low, high) {
	const size = (/** @type {Cell | undefined} */ cell) => cellText(cell).replace(/^[+-]/, "");
	const way = (/** @type {Cell | undefined} */ cell) => cellNumber(cell) < 0 ? "lower" : "higher";
	if (!high && cellNumber(low) < 0)
		return `${size(low)} lower to any amount higher`;
	if (!low || !high) {
		const known = low || high, isFurther = Boolean(low) === (cellNumber(known) >= 0);
		return known ? `${isFurther ? "at least" : "at most"} ${size(known)} ${way(known)}` : "";
	}
	if (way(low) !== way(high))
		return `${size(low)} lower to ${size(high)} higher`;
	const [near, far] = way(low) === "lower" ? [high, low] : [low, high];
	return `${size(near)} to ${size(far)} ${way(low)}`;
}

/**
 * @param {TableData} table of a comparison
 * @param {PageData["facts"]} facts
 * @returns {TableData} with one column for its intervals
 */
function withWordedIntervals(table, facts) {
	const read = cellReader(table);
	const columns = table.head.columns.map(column => {
		if (column.name === "change_low")
			return { ...column, label: `${facts.confidence}% interval` };
		if (column.name === "change" && facts.normalize && table.head.name === "diff")
			return { ...column, label: "Change of share" };
		return column.name === "change_high" ? { ...column, label: undefined } : column;
	});
	const rows = table.rows.map(row => row.map((cell, place) => {
		if (columns[place].name !== "change_low")
			return cell;
		const high = read(row, "change_high"), text = wordInterval(cell, high);
		return text && /** @type {Cell} */ ([text, cellNumber(cell || high)]);
	}));
	return { head: { ...table.head, columns }, rows };
}

/** @param {PageData["facts"]} facts */
function thresholdsText({ threshold, min_share: share, confidence, rows_moved: moved }) {
	return `To regress or improve, a row needs ${share}% of the cost, a change of more than ${threshold}%, ` +
		`and a ${confidence}% interval that excludes zero.` +
		(moved ? " Cost that only moved between functions passes, although the graph colours it." : "");
}
