// Numbers and cells for people. The page reads the same in every locale.

const GROUPED = new Intl.NumberFormat("en-US");
const ROUNDED = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 3 });

/**
 * Rounds as the reports do: to six decimals first, and an exact tie to even, so 3.125 is 3.12.
 * @param {number} number
 */
function hundredths(number) {
	const kept = Math.round(number * 1e6) / 1e6, isTie = Math.abs(kept * 8 % 2) === 1;
	return (isTie ? Math.round(kept * 50) / 50 : kept).toFixed(2);
}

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
	return `${hundredths(whole ? 100 * part / whole : 0)}%`;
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
 * As --time takes them, without trailing zeros.
 * @param {number} nanoseconds
 */
function seconds(nanoseconds) {
	return (nanoseconds / 1e9).toFixed(9).replace(/\.?0+$/, "");
}

/** @param {number} count */
function magnitude(count) {
	return scaled(count, ["", "k", "M", "G", "T", "P", "E"]);
}

/**
 * What an event's period is of: a heading for its sums, and a word to put after one.
 * @param {EventData} event
 */
function unitOf({ name, clock }) {
	if (clock)
		return { title: name.startsWith("offcpu-time") ? "Waiting" : "CPU time", word: "" };
	const [word] = /instructions|cycles|faults|misses|branches|switches/.exec(name)
		|| [/^memory|mem.(loads|stores|access)/.test(name) ? "accesses" : "events"];
	return { title: word[0].toUpperCase() + word.slice(1), word };
}

/**
 * @param {number} period
 * @param {EventData} event
 */
function cost(period, event) {
	return event.clock ? duration(period) : `${magnitude(period)} ${unitOf(event).word}`;
}

/**
 * Counts keep every digit, as those of a trace are exact.
 * @param {number} count
 * @returns {Cell}
 */
function countCell(count) {
	return [count <= Number.MAX_SAFE_INTEGER ? GROUPED.format(count) : magnitude(count), count];
}

/**
 * @param {number} period
 * @param {EventData} event
 * @returns {Cell}
 */
function costCell(period, event) {
	return event.clock ? [duration(period), period] : countCell(period);
}

/**
 * @param {number} part
 * @param {number} whole
 * @returns {Cell}
 */
function shareCell(part, whole, prefix = "") {
	return [prefix + percent(part, whole), whole && 100 * part / whole];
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
