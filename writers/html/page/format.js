// Numbers and cells for people. The page reads the same in every locale.

const GROUPED = new Intl.NumberFormat("en-US");
const ROUNDED = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 3 });

/**
 * @param {number} count
 * @param {string} noun
 */
function counted(count, noun) {
	return `${GROUPED.format(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/**
 * @param {number} part
 * @param {number} whole
 */
function percent(part, whole) {
	return `${(whole ? 100 * part / whole : 0).toFixed(2)}%`;
}

/**
 * @param {number} value
 * @param {string[]} units each a thousand of the last
 * @param {Intl.NumberFormat} digits
 */
function scaled(value, units, digits = ROUNDED) {
	let step = 0;
	for (; value >= 999.5 && step < units.length - 1; step++)
		value /= 1000;
	return digits.format(value) + units[step];
}

/** @param {number} nanoseconds */
function duration(nanoseconds, digits = ROUNDED) {
	return scaled(nanoseconds, [" ns", " µs", " ms", " s"], digits);
}

/**
 * @param {number} period
 * @param {EventData} event
 */
function cost(period, event) {
	return event.clock ? duration(period) : scaled(period, ["", "k", "M", "G", "T", "P", "E"]);
}

/** @param {Cell | undefined} cell */
function cellText(cell = "") {
	return typeof cell === "string" ? cell : cell[0];
}

/** @param {Cell | undefined} cell */
function cellNumber(cell = "") {
	return typeof cell === "string" ? 0 : cell[1];
}

/**
 * Reads cells by the names of their columns.
 * @param {TableData} table
 * @returns {(row: Cell[], name: string) => Cell | undefined}
 */
function cellReader(table) {
	const places = new Map(table.head.columns.map((column, place) => [column.name, place]));
	return (row, name) => row[/** @type {number} */ (places.get(name))];
}

/**
 * @template {string | number} Value
 * @param {Value} first
 * @param {Value} second
 */
function compareValues(first, second) {
	return Number(first > second) - Number(first < second);
}

/**
 * A C++ or Rust name without its template arguments, which would hide the function's own name.
 * @param {string} name
 */
function shortName(name) {
	let short = "", depth = 0;
	for (const character of name) {
		if (depth)
			depth += Number(character === "<") - Number(character === ">");
		else if (character === "<" && /\w$/.test(short.slice(-1)) && !short.endsWith("operator"))
			[short, depth] = [`${short}<…>`, 1];
		else
			short += character;
	}
	return depth || !name.includes("::") ? name : short;
}
