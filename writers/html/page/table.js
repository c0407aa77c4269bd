// Tables that sort and filter. Long ones grow on request, so the page opens at once.

const FIRST_ROWS = 15, MORE_ROWS = 200;
const MAX_STACKED_SECTIONS = 8;
const VERDICTS = ["regressed", "improved", "same", "noise"];

/**
 * What a table may ask of the rest of the page.
 * @typedef {{knows: (symbol: string) => boolean, find: (symbol: string) => void}} SymbolFinder
 * @typedef {{heading: string, event: string, rows: Cell[][]}} Section
 */

/**
 * Numbers by value, then text; addresses by value too.
 * @param {Cell} first
 * @param {Cell} second
 */
function compareCells(first, second) {
	if (typeof first !== "string" && typeof second !== "string")
		return compareValues(first[1], second[1]) || compareValues(first[0], second[0]);
	if (typeof first !== "string" || typeof second !== "string")
		return typeof first === "string" ? 1 : -1;
	if (first.startsWith("0x") && second.startsWith("0x") && first.length !== second.length)
		return first.length - second.length;
	return compareValues(first.toLowerCase(), second.toLowerCase());
}

/**
 * @param {TableData} table
 * @returns {Section[]}
 */
function sectionsOf(table) {
	const read = cellReader(table);
	const heads = table.head.sections.length ? table.head.sections : [{ start: 0 }];
	return heads.map(({ heading = "", start }, i) => {
		const rows = table.rows.slice(start, i + 1 < heads.length ? heads[i + 1].start : undefined);
		return { heading, event: heading && cellText(read(rows[0] || [], "event")), rows };
	});
}

/** One section's rows. */
class Grid {
	/**
	 * @param {ColumnData[]} columns
	 * @param {Cell[][]} rows
	 * @param {SymbolFinder | null} finder
	 */
	constructor(columns, rows, finder) {
		this.rows = this.sorted = rows;
		this.finder = finder;
		this.columns = columns.map((column, place) => ({
			...column, place,
			isNumeric: rows.some(row => typeof row[place] !== "string"),
			largest: rows.reduce((most, row) => Math.max(most, cellNumber(row[place])), 0),
			head: element("th", { scope: "col" }),
		})).filter(column => column.label !== undefined);
		this.limit = rows.length < 2 * FIRST_ROWS ? rows.length : FIRST_ROWS;
		this.query = "";
		this.body = element("tbody");
		this.count = element("span", { class: "muted" });
		this.more = button("Show more", () => {
			this.limit += Math.max(this.limit, MORE_ROWS);
			this.draw();
		}, { class: "more" });
		for (const { head, label = "", name, place, isNumeric } of this.columns) {
			head.classList.toggle("number", isNumeric);
			head.dataset.column = name;
			head.append(element("button", { type: "button" }, label));
			head.addEventListener("click", () => this.sort(head, place, isNumeric));
		}
		const heads = element("tr", {}, ...this.columns.map(column => column.head));
		this.foot = element("div", { class: "panel-foot" }, this.count, this.more);
		this.element = element("div", {}, element("div", { class: "scroller" },
			element("table", { class: "grid" }, element("thead", {}, heads), this.body)), this.foot);
	}

	/**
	 * Numbers start with the largest, and empty cells always come last.
	 * @param {HTMLElement} head
	 * @param {number} place
	 * @param {boolean} isNumeric
	 */
	sort(head, place, isNumeric) {
		const last = head.getAttribute("aria-sort");
		const isDescending = last ? last === "ascending" : isNumeric;
		this.columns.forEach(column => column.head.removeAttribute("aria-sort"));
		head.setAttribute("aria-sort", isDescending ? "descending" : "ascending");
		this.sorted = [...this.rows].sort((a, b) => Number(!a[place]) - Number(!b[place]) ||
			(isDescending ? -1 : 1) * compareCells(a[place], b[place]));
		this.draw();
	}

	/**
	 * @param {Cell} cell
	 * @param {ColumnData & {isNumeric: boolean, largest: number}} column
	 */
	makeCell(cell, { name, kind, isNumeric, largest }) {
		const text = cellText(cell), finder = this.finder;
		const made = element("td", { class: isNumeric ? "number" : "text" });
		if (name === "symbol" && finder && finder.knows(text))
			made.append(button(text, () => finder.find(text), { class: "link" }));
		else if (name === "verdict" && VERDICTS.includes(text))
			made.append(element("span", { class: `verdict ${text}` }, text));
		else
			made.append(text);
		if (!isNumeric)
			made.title = text;
		if (name === "symbol")
			made.classList.add("symbol");
		if (kind === "share") {
			made.classList.add("share");
			made.style.setProperty("--share", percent(cellNumber(cell), largest));
		}
		return made;
	}

	draw(query = this.query) {
		this.query = query;
		const rows = !query ? this.sorted : this.sorted.filter(row =>
			this.columns.some(({ place }) => cellText(row[place]).toLowerCase().includes(query)));
		const shown = rows.slice(0, this.limit);
		setChildren(this.body, shown.map(row =>
			element("tr", {}, ...this.columns.map(column => this.makeCell(row[column.place], column)))));
		this.count.textContent = `${GROUPED.format(shown.length)} of ${counted(rows.length, "row")}`;
		this.more.hidden = shown.length === rows.length;
		this.foot.hidden = this.more.hidden && rows.length > 0;
	}
}

class TablePanel {
	/**
	 * @param {TableData} table
	 * @param {string} title
	 * @param {SymbolFinder | null} finder
	 * @param {boolean} showsOneSection
	 */
	constructor(table, title, finder, showsOneSection) {
		this.table = table;
		this.finder = finder;
		this.sections = sectionsOf(table);
		/** @type {Grid[]} */
		this.grids = [];
		this.content = element("div");
		this.filter = element("input", {
			type: "search", placeholder: "Filter", spellcheck: "false", "aria-label": `Filter ${title}`,
		});
		this.filter.hidden = table.rows.length <= FIRST_ROWS;
		this.filter.addEventListener("input", () => this.draw());
		this.choice = chooser("Section", this.sections.map(section => section.heading),
			index => this.show([this.sections[index]]));
		const isStacked = !showsOneSection && this.sections.length <= MAX_STACKED_SECTIONS;
		this.choice.hidden = isStacked || this.sections.length < 2;
		this.element = panel(`table-${table.head.name}`, title, [this.choice, this.filter], this.content);
		if (table.head.footnote)
			this.element.append(element("p", { class: "footnote" }, table.head.footnote));
		this.show(isStacked ? this.sections : this.sections.slice(0, 1));
	}

	/** @param {Section[]} sections */
	show(sections) {
		this.grids = sections.map(({ rows }) => new Grid(this.table.head.columns, rows, this.finder));
		setChildren(this.content, sections.flatMap(({ heading, rows }, i) => [
			heading && this.choice.hidden ? element("h3", {}, heading) : "",
			chartFor({ head: this.table.head, rows }) || "", this.grids[i].element]));
		this.draw();
	}

	draw() {
		this.grids.forEach(grid => grid.draw(this.filter.value.toLowerCase()));
	}

	/** @param {EventData} event */
	showEvent(event) {
		const index = this.sections.findIndex(section => section.event === event.name);
		if (index >= 0 && !this.choice.hidden) {
			this.choice.selectedIndex = index;
			this.show([this.sections[index]]);
		}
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
