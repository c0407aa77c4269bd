// A table's panel: its title, its sections, and its costs in their units.

const MAX_STACKED_SECTIONS = 8;
const COST_COLUMNS = ["period", "children_period", "base", "new"];

/** @type {Record<string, string | undefined>} */
const TABLE_TITLES = {
	levels: "Memory levels", mem: "Memory accesses", ipc: "Instructions per cycle", stat: "Counts",
	branches: "Branches", diff: "Changes", totals: "Totals", sched: "Running and waiting",
};

/** @typedef {TableData & {heading: string, event: string}} Section */

/** @param {TableData["head"]} head */
function titleOf({ name = "", title, columns }) {
	const keys = columns.filter(column => column.kind === "key" && column.label);
	if (name !== "profile")
		return TABLE_TITLES[name] || title || "Table";
	if (keys.some(key => key.name === "elapsed"))
		return "Cost over time";
	if (keys.some(key => key.name === "symbol"))
		return "Top functions";
	return keys.length ? `Cost by ${keys.map(key => key.label).join(", ").toLowerCase()}` : "Cost";
}

/**
 * @param {TableData} table
 * @returns {Section[]}
 */
function sectionsOf(table) {
	const read = cellReader(table), { head } = table;
	const starts = head.sections.length ? head.sections : [{ start: 0 }];
	return starts.map(({ heading = "", start }, i) => {
		const rows = table.rows.slice(start, i + 1 < starts.length ? starts[i + 1].start : undefined);
		return { head, rows, heading, event: heading && cellText(read(rows[0] || [], "event")) };
	});
}

/**
 * Gives sums of periods their units: a clock's as times, and a comparison's others with a word.
 * @param {TableData} table
 * @param {(name: string) => EventData} eventNamed
 * @returns {TableData}
 */
function withUnits(table, eventNamed) {
	const read = cellReader(table), { head } = table;
	const rows = table.rows.map(row => row.map((cell, place) => {
		const { name } = head.columns[place];
		if (typeof cell === "string" || !COST_COLUMNS.includes(name))
			return cell;
		const event = eventNamed(cellText(read(row, "event")));
		if (event.clock)
			return costCell(cell[1], event);
		return name.endsWith("period") ? cell
			: /** @type {Cell} */ ([`${cell[0]} ${unitOf(event).word}`, cell[1]]);
	}));
	return { head, rows };
}

class TablePanel {
	/**
	 * @param {TableData} table
	 * @param {string} title
	 * @param {CellLinker} link
	 */
	constructor(table, title, link) {
		this.table = table;
		this.link = link;
		/** @type {Grid[]} */
		this.grids = [];
		this.query = "";
		this.notice = element("p", { class: "notice" });
		this.content = element("div");
		const filter = filterBox(title, query => {
			this.query = query;
			this.grids.forEach(grid => grid.draw(query));
		});
		this.element = panel(`table-${table.head.name}`, title, [filter], this.notice, this.content);
	}

	/**
	 * A section's heading names its event, so a table that lacks the chosen one shows the others.
	 * @param {TableData} table
	 * @param {string} event the one to show, or nothing for all
	 */
	show(table, event, notice = "") {
		const all = sectionsOf(table), chosen = all.filter(section => event && section.event === event);
		const sections = chosen.length ? chosen : all.slice(0, event ? MAX_STACKED_SECTIONS : undefined);
		this.grids = sections.map((section, i) => {
			const grid = this.grids[i] || new Grid(this.link);
			grid.show(section, this.query);
			return grid;
		});
		this.notice.textContent = notice;
		setChildren(this.content, [...sections.flatMap((section, i) => [
			section.heading && element("h3", {}, section.heading), chartFor(section) || "",
			this.grids[i].element]), ...footnotes([table.head.footnote || ""])]);
	}
}

/**
 * A table without column labels is a list of facts.
 * @param {TableData} table
 */
function factsPanel(table) {
	const facts = table.rows.flatMap(([name, ...values]) =>
		[element("dt", {}, cellText(name)), element("dd", {}, values.map(cellText).join(" "))]);
	return panel(`table-${table.head.name || "facts"}`, table.head.title || "Details", [],
		element("dl", { class: "facts" }, ...facts));
}
