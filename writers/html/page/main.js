// Puts the page together.

/** @type {Record<string, string | undefined>} */
const TABLE_TITLES = {
	profile: "Top functions", levels: "Memory levels", mem: "Memory accesses",
	ipc: "Instructions per cycle", stat: "Counts", branches: "Branches", diff: "Changes",
	totals: "Totals",
};

/**
 * @param {string} label
 * @param {Node | string} value
 */
function tile(label, value, tone = "") {
	return element("div", { class: `tile ${tone}` }, element("dt", {}, label), element("dd", {}, value));
}

/** @param {CaptureData} capture */
function captureTiles(capture) {
	const tiles = capture.samples ? [tile("Samples", GROUPED.format(capture.samples))] : [];
	if (capture.duration)
		tiles.push(tile("Duration", duration(capture.duration)));
	if (capture.lost)
		tiles.push(tile("Lost", GROUPED.format(capture.lost), "warning"));
	return tiles;
}

/** @param {PageData} data */
function verdictTiles({ capture, facts }) {
	const isDamaged = capture.notes.some(note => note.damage);
	const verdict = isDamaged ? "Damaged input" : facts.regressed ? "Regression" : "No regression";
	return [tile("Verdict", verdict, isDamaged || facts.regressed ? "regressed" : "improved"),
		tile("Rows regressed", GROUPED.format(Number(facts.rows_regressed))),
		tile("Rows improved", GROUPED.format(Number(facts.rows_improved)))];
}

/**
 * @param {PageData} data
 * @param {Node[]} moreTiles
 */
function showHeader(data, moreTiles) {
	const { capture, facts, filters } = data, isComparison = "regressed" in facts;
	const title = isComparison ? `${facts.base} → ${facts.new}` : capture.name;
	const date = capture.date && capture.date.replace("T", " ").replace("Z", " UTC");
	const origin = [capture.host, capture.arch, capture.kernel && `Linux ${capture.kernel}`, date];
	const options = Object.entries(filters).map(([name, list]) => `--${name} ${list}`).join(" ");
	document.title = `${title} · pdconv`;
	byId("header").append(
		element("div", { class: "title" }, element("h1", {}, title),
			element("p", { class: "muted" }, origin.filter(Boolean).join(" · ")),
			options && element("p", { id: "filters" }, "Only ", element("code", {}, options))),
		element("dl", { class: "tiles" }, ...moreTiles,
			...isComparison ? verdictTiles(data) : captureTiles(capture)));
}

/** @param {CaptureData} capture */
function notesList({ notes }) {
	const list = element("ul", { id: "notes" });
	setChildren(list, [...notes].sort((a, b) => Number(b.damage) - Number(a.damage))
		.map(({ text, damage }) => element("li", { class: damage ? "damage" : "warning" },
			element("strong", {}, damage ? "Damaged" : "Warning"), " ", text)));
	list.hidden = !notes.length;
	return list;
}

/**
 * @param {FlamePanel} flame
 * @returns {SymbolFinder}
 */
function symbolFinder(flame) {
	const names = new Set(flame.graph.labels.map(([name]) => name));
	return { knows: symbol => names.has(symbol), find: symbol => flame.findExactly(symbol) };
}

/**
 * @param {EventData[]} events
 * @param {(place: number) => void} show
 */
function eventTiles(events, show) {
	if (events.length < 2)
		return events.map(event => tile("Event", event.name));
	const choice = chooser("Event", events.map(event => event.name), show);
	choice.id = "event";
	return [tile(`Event, of ${GROUPED.format(events.length)}`, choice)];
}

/** @param {PageData} data */
function showPage(data) {
	const events = data.graph ? data.graph.events : [];
	const flame = data.graph && new FlamePanel(data.graph, data.facts);
	const activity = data.activity && new ActivityPanel(data.activity, data.capture.duration || 0);
	const finder = flame ? symbolFinder(flame) : null, isComparison = flame && flame.isComparison;
	const tables = data.tables.filter(({ head }) => !head.headless).map(table => new TablePanel(table,
		TABLE_TITLES[table.head.name || ""] || table.head.title || "Table", finder,
		events.length > 1 && !isComparison));
	/** @param {number} place */
	const showEvent = place => {
		if (flame)
			flame.showEvent(place);
		for (const part of activity ? [activity, ...tables] : tables)
			part.showEvent(events[place]);
	};
	const parts = isComparison ? [...tables, flame] : [activity, flame, ...tables];
	showHeader(data, eventTiles(events, showEvent));
	byId("main").append(notesList(data.capture), ...parts.flatMap(part => part ? [part.element] : []),
		...data.tables.filter(({ head }) => head.headless).map(factsPanel));
	if (events.length)
		showEvent(0);
}

showPage(JSON.parse(byId("data").textContent || ""));
