// Bar charts for the reports that read better as pictures.

const MAX_BARS = 12;

/**
 * @typedef {{name: string, value: number, text: string, note: string, isUnsure: boolean}} Bar
 */

/**
 * @param {string} caption
 * @param {Bar[]} bars
 */
function barChart(caption, bars) {
	const longest = Math.max(...bars.map(bar => bar.value));
	const rows = bars.flatMap(({ name, value, text, note, isUnsure }) => {
		const bar = element("i");
		bar.style.width = `${longest && 100 * value / longest}%`;
		const label = name.includes("::") ? nameElement(name) : name;
		return [element("bdi", { class: "bar-name", title: name }, label),
			element("span", { class: isUnsure ? "bar unsure" : "bar" }, bar),
			element("span", { class: "number" }, text),
			element("span", { class: "muted" }, note, isUnsure ? ", too few samples" : "")];
	});
	return element("figure", { class: "chart" }, element("figcaption", { class: "muted" }, caption),
		element("div", { class: "bars" }, ...rows));
}

/** @param {TableData} table */
function chartFor(table) {
	const read = cellReader(table);
	const keys = table.head.columns.filter(column => column.kind === "key" && column.label);
	/** @type {(column: string, note: (row: Cell[]) => string) => Bar[]} */
	const bars = (column, note) => table.rows.filter(row => read(row, column)).slice(0, MAX_BARS)
		.map(row => ({
			name: cellText(read(row, "symbol")) || keys.map(key => cellText(read(row, key.name))).join(" "),
			value: cellNumber(read(row, column)),
			text: cellText(read(row, column)),
			note: note(row),
			isUnsure: Boolean(read(row, "few_samples")),
		}));
	if (table.head.name === "levels" && table.rows.length)
		return barChart("Where accesses were served", bars("overhead", () => ""));
	if (table.head.name === "ipc" && table.rows.length > 1)
		return barChart("IPC where most cycles went; the shorter the bar, the more it stalls",
			bars("ipc", row => `${cellText(read(row, "cycles"))} cycles`));
	return null;
}
