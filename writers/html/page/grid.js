// Rows that sort and filter. Long lists grow on request, so the page opens at once.

const FIRST_ROWS = 15, MORE_ROWS = 200;
const VERDICTS = ["regressed", "improved", "moved", "same", "noise"];
const SYMBOL_COLUMN = /^(symbol|caller|parent)(_from|_to)?$/;

/**
 * Lets a cell do something: it returns the button to put the cell's content in, if any.
 * @typedef {(column: string, read: (name: string) => string) => HTMLElement | null} CellLinker
 * @typedef {[name: string, label?: string, kind?: ColumnData["kind"]]} ColumnSpec
 * @typedef {ColumnData & {place: number, isNumeric: boolean, largest: number}} GridColumn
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

class Grid {
	/** @param {CellLinker} link */
	constructor(link) {
		this.link = link;
		/** @type {TableData} */
		this.table = { head: { headless: false, columns: [], sections: [] }, rows: [] };
		/** @type {GridColumn[]} */
		this.columns = [];
		this.order = { name: "", isDescending: false };
		this.limit = FIRST_ROWS;
		this.query = "";
		this.heads = element("tr");
		this.body = element("tbody");
		this.count = element("span", { class: "muted" });
		this.more = button("Show more", () => {
			this.limit += Math.max(this.limit, MORE_ROWS);
			this.draw();
		}, { class: "more" });
		this.foot = element("div", { class: "panel-foot" }, this.count, this.more);
		this.element = element("div", {}, element("div", { class: "scroller" },
			element("table", { class: "grid" }, element("thead", {}, this.heads), this.body)), this.foot);
	}

	/**
	 * The order and the filter stay.
	 * @param {TableData} table
	 */
	show(table, query = this.query) {
		this.table = table;
		this.columns = table.head.columns.map((column, place) => ({
			...column, place,
			isNumeric: table.rows.some(row => typeof row[place] !== "string"),
			largest: table.rows.reduce((most, row) => Math.max(most, cellNumber(row[place])), 0),
		})).filter(column => column.label !== undefined);
		setChildren(this.heads, this.columns.map(({ name, label = "", isNumeric }) => {
			const head = element("th", { scope: "col", "data-column": name },
				element("button", { type: "button" }, label));
			head.classList.toggle("number", isNumeric);
			head.addEventListener("click", () => {
				const isDescending = this.order.name === name ? !this.order.isDescending : isNumeric;
				this.order = { name, isDescending };
				this.draw();
			});
			return head;
		}));
		this.draw(query);
	}

	/**
	 * @param {Cell[]} row
	 * @param {GridColumn} column
	 */
	makeCell(row, { name, label = "", kind, place, isNumeric, largest }) {
		const text = cellText(row[place]), isSymbol = SYMBOL_COLUMN.test(name);
		const made = element("td", { class: isNumeric ? "number" : "text", "data-label": label });
		const link = this.link(name, other => cellText(cellReader(this.table)(row, other)));
		if (name === "verdict" && VERDICTS.includes(text))
			made.append(element("span", { class: `verdict ${text}` }, text));
		else if (text)
			(link ? made.appendChild(link) : made).append(isSymbol ? nameElement(text) : text);
		if (!isNumeric)
			made.title = text;
		if (!isNumeric && !link)
			made.addEventListener("click", () => made.classList.toggle("whole"));
		made.classList.toggle("symbol", isSymbol);
		if (kind === "share") {
			made.classList.add("share");
			made.style.setProperty("--share", percent(cellNumber(row[place]), largest));
		}
		return made;
	}

	/** Numbers start with the largest, and empty cells always come last. */
	sortedRows() {
		const { name, isDescending } = this.order;
		const column = this.columns.find(one => one.name === name);
		[...this.heads.children].forEach((head, i) => {
			if (this.columns[i] === column)
				head.setAttribute("aria-sort", isDescending ? "descending" : "ascending");
			else
				head.removeAttribute("aria-sort");
		});
		if (!column)
			return this.table.rows;
		const { place } = column;
		return [...this.table.rows].sort((a, b) => Number(!a[place]) - Number(!b[place]) ||
			(isDescending ? -1 : 1) * compareCells(a[place], b[place]));
	}

	draw(query = this.query) {
		this.query = query;
		const rows = this.sortedRows().filter(row => !query ||
			this.columns.some(({ place }) => cellText(row[place]).toLowerCase().includes(query)));
		const shown = rows.length < this.limit + FIRST_ROWS ? rows : rows.slice(0, this.limit);
		setChildren(this.body, shown.map(row =>
			element("tr", {}, ...this.columns.map(column => this.makeCell(row, column)))));
		this.count.textContent = `${GROUPED.format(shown.length)} of ${counted(rows.length, "row")}`;
		this.more.hidden = shown.length === rows.length;
		this.foot.hidden = this.more.hidden && rows.length > 0;
	}
}

/**
 * A table that the page works out itself.
 * @param {string} name
 * @param {ColumnSpec[]} columns
 * @param {Cell[][]} rows
 * @returns {TableData}
 */
function makeTable(name, columns, rows, heading = "") {
	return {
		head: {
			name, headless: false, sections: [{ heading, start: 0 }],
			columns: columns.map(([column, label, kind]) => ({ name: column, label, kind })),
		},
		rows,
	};
}

/**
 * @param {string} subject
 * @param {(query: string) => void} action
 */
function filterBox(subject, action) {
	return searchBox({ placeholder: "Filter", "aria-label": `Filter ${subject}` },
		text => action(text.trim().toLowerCase()));
}
