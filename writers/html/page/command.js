// The arguments with which a report sees the same samples as the page.

/** @param {string} text */
function shellWord(text) {
	return /^[\w+,.:/@=-]+$/.test(text) ? text : `'${text.replace(/'/g, "'\\''")}'`;
}

/** @param {Record<string, string>} filters */
function optionsText(filters) {
	return Object.entries(filters).map(([name, list]) => `--${name} ${shellWord(list)}`).join(" ");
}

/**
 * A filter takes no negative number, and a name with a comma only alone.
 * @param {[ThreadKey, Set<string>]} filter
 */
function canBeTyped([key, list]) {
	return [...list].every(value =>
		key === "comm" ? list.size === 1 || !value.includes(",") : Number(value) >= 0);
}

/**
 * A report has no filter by input or host, so it must be given just the inputs that were chosen.
 * @param {SampleSelection} selection
 * @param {Map<ThreadKey, Set<string>>} lists of its filters on threads
 * @returns {string[] | null} none for all; nothing if it would see other threads, as when each
 *     input has the pid that was chosen in another
 */
function inputsFor(selection, lists) {
	const { tracks } = selection.profile.graph;
	const passing = tracks.filter(track => [...lists].every(([key, list]) => list.has(String(track[key]))));
	const chosen = passing.filter(track => selection.hasThread(track));
	const inputs = new Set(chosen.map(track => track.input));
	if (chosen.length === passing.length)
		return [];
	const isExact = inputs.size > 0 && !inputs.has(undefined) &&
		passing.filter(track => inputs.has(track.input)).length === chosen.length;
	return isExact ? [...inputs].map(String) : null;
}

/**
 * @param {SampleSelection} selection
 * @param {PageData["filters"]} ofPage
 * @returns {string} empty if no report has just these samples
 */
function reportArguments(selection, ofPage) {
	const filters = { ...ofPage }, span = selection.span(), { times, events } = selection.profile.graph;
	const lists = new Map([...selection.threads].filter(([key]) => key !== "host" && key !== "input")
		.map(([key, values]) => [key, new Set([...values].map(value =>
			key === "comm" ? value : value.split("@")[0]))]));
	const inputs = inputsFor(selection, lists);
	if (events.length > 1)
		filters.event = selection.event.name;
	if (selection.slices && span && times) {
		const [first, last] = ofPage.time ? [times.first, times.last] : [0, Infinity];
		filters.time = `+${seconds(Math.max(span.start, first))},+${seconds(Math.min(span.end - 1, last))}`;
	}
	for (const [key, list] of lists)
		filters[key] = [...list].join(",");
	return inputs && [...lists].every(canBeTyped)
		? [...inputs.map(shellWord), optionsText(filters)].join(" ").trim() : "";
}
