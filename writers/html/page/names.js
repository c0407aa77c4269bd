// Long C++ and Rust names: shortening them so that the function's own name survives, and finding them.

/** The < of operator< opens no list, but one after it and a space does. */
const BEFORE_ARGUMENTS = /(\w(?<!operator)|operator<<? )$/;

/**
 * @param {string} name
 * @returns {[number, number][]} where each outermost list of template arguments begins and ends
 */
function templateArguments(name) {
	/** @type {[number, number][]} */
	const lists = [];
	let depth = 0, start = 0;
	for (let at = name.includes("::") ? name.indexOf("<") : -1; at >= 0 && at < name.length; at++) {
		if (depth) {
			depth += Number(name[at] === "<") - Number(name[at] === ">");
			if (!depth)
				lists.push([start, at + 1]);
		} else if (name[at] === "<" && BEFORE_ARGUMENTS.test(name.slice(Math.max(at - 11, 0), at))) {
			[depth, start] = [1, at];
		}
	}
	return depth ? [] : lists;
}

/** @param {string} name */
function shortName(name) {
	return templateArguments(name).reduceRight((short, [start, end]) =>
		`${short.slice(0, start)}<…>${short.slice(end)}`, name);
}

/**
 * Its scope, its own name, and the template arguments and parameters after that.
 * @param {string} name
 */
function splitName(name) {
	const masked = templateArguments(name).reduce((text, [start, end]) =>
		text.slice(0, start) + "\0".repeat(end - start) + text.slice(end), name)
		.replace(/\([^()]+\)/g, parameters => "\0".repeat(parameters.length));
	// A lambda has no name but that of the function that it is in.
	const start = Math.max(masked.split("::{lambda")[0].lastIndexOf("::"), 0);
	const end = masked.includes("\0", start + 1) ? masked.indexOf("\0", start + 1) : name.length;
	return [name.slice(0, start), name.slice(start, end), name.slice(end)];
}

/**
 * The longest form of @name that fits in @room characters, or else the shortest.
 * @param {string} name
 * @param {number} room
 */
function fittedName(name, room) {
	const short = shortName(name);
	if (short.length <= room)
		return short;
	const [scope, own] = splitName(short), inClass = splitName(scope)[1].replace(/^::/, "") + own;
	return scope && inClass.length <= room ? inClass : own.replace(/^::/, "");
}

/**
 * The whole name, in parts that the style sheet cuts short around the function's own.
 * @param {string} name
 */
function nameElement(name) {
	const classes = ["scope", "own", "rest"];
	return element("span", { class: "name" }, ...splitName(name).flatMap((part, i) =>
		part ? [element("span", { class: classes[i] }, part)] : []));
}

/**
 * Text is found as it is, as names are full of brackets and stars; /slashes/ make a pattern.
 * @param {string} query
 * @returns {(name: string) => boolean}
 * @throws {SyntaxError}
 */
function matcherFor(query) {
	const [, source, flags] = /^\/(.+)\/([gimsu]*)$/.exec(query) || [];
	const pattern = source && new RegExp(source, flags.replace("g", ""));
	const lower = query.toLowerCase().replace(/<\.\.\.>/g, "<…>").replace(/(.)…$/, "$1");
	/** @param {string} text */
	const matches = text => pattern ? pattern.test(text) : text.toLowerCase().includes(lower);
	return name => matches(name) ||
		name.includes("<") && [shortName(name), shortName(name).replace(/<…>/g, "")].some(matches);
}
