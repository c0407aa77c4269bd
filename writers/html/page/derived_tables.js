// The tables that follow the selection. Each is what its report gives with the same filters.

/** Below this, sampling noise alone moves a ratio by a quarter. */
const ENOUGH_SAMPLES = 30;
const ADDRESS_NOTE = "Addresses without a symbol have rows of their own. A row such as [libfoo.so] has " +
	"their Total, and the Self of any that are too rare to list.";

/** @type {ColumnSpec[]} Those of functionCells(). */
const FUNCTION_COLUMNS = [["symbol", "Symbol", "key"], ["dso", "Shared Object", "key"]];

/**
 * @param {SampleSelection} selection
 * @param {number} label
 */
function functionCells({ profile }, label) {
	return [profile.labels[label].name, profile.labels[label].dso];
}

/**
 * @param {Cell[][]} rows
 * @param {number[]} places of the numbers to rank by; the texts break ties
 */
function ranked(rows, ...places) {
	const keyed = rows.map(row => ({ row, texts: row.filter(cell => typeof cell === "string").join("\0") }));
	keyed.sort((a, b) => places.reduce((order, place) =>
		order || cellNumber(b.row[place]) - cellNumber(a.row[place]), 0) || compareValues(a.texts, b.texts));
	return keyed.map(({ row }) => row);
}

/** @param {SampleSelection} selection */
function functionsTable(selection) {
	const { event, profile, total: whole } = selection;
	const rows = [...selection.functions].filter(([label]) => label !== RARE_CALLS)
		.filter(([, { own }]) => own.samples[NEW] || profile.hasStacks)
		.map(([label, { own, total, isLowerBound }]) => [selection.share(own),
			total.samples[NEW] || isLowerBound ? selection.share(total, NEW, isLowerBound ? "≥ " : "") : "",
			countCell(own.samples[NEW]), costCell(own.period[NEW], event),
			...functionCells(selection, label)]);
	const table = makeTable("profile", [["overhead", "Self", "share"],
		["children", profile.hasStacks ? "Total" : undefined, "share"], ["samples", "Samples"],
		["period", unitOf(event).title], ...FUNCTION_COLUMNS], ranked(rows, 0, 1),
	`${event.name}: ${counted(whole.samples[NEW], "sample")}, ${cost(whole.period[NEW], event)}`);
	const hasAddresses = profile.labels.some(label => label.kind === ADDRESS) &&
		rows.some(row => cellText(row[4]).startsWith("["));
	table.head.footnote = [profile.hasInlined && INLINING_NOTE, hasAddresses && ADDRESS_NOTE]
		.filter(Boolean).join(" ");
	return table;
}

/**
 * @param {SampleSelection} selection
 * @param {string} name "levels", or "mem" for a row for each function at each level
 */
function memoryTable(selection, name) {
	const { tracks, events } = selection.profile.graph, accesses = tracks.filter(track => track.level);
	const { event } = accesses.find(track => track.event === selection.place) || accesses[0];
	const parts = [...new Set(accesses.map(track => String(track.level)))].flatMap(level => {
		const stacks = selection.stacksOf(track => track.event === event && track.level === level);
		const sums = costsBy(stacks, stack => name === "mem" ? stack.owner : NO_LABEL);
		return [...sums].map(([owner, { samples, period }]) =>
			({ level, owner, samples: samples[NEW], weight: period[NEW] }));
	});
	const whole = parts.reduce((sum, { weight }) => sum + weight, 0);
	const rows = parts.map(({ level, owner, samples, weight }) => [shareCell(weight, whole),
		countCell(samples), countCell(weight), level,
		...name === "mem" ? functionCells(selection, owner) : []]);
	const table = makeTable(name, [["overhead", "Overhead", "share"], ["samples", "Samples"],
		["weight", "Weight"], ["mem", "Memory access", "key"], ...name === "mem" ? FUNCTION_COLUMNS : []],
	ranked(rows, 0), `${events[event].name}: total weight ${GROUPED.format(whole)}`);
	table.head.footnote = `${name === "mem" ? "Data symbols" : "Latencies"} are known only for ` +
		"the whole capture.";
	return table;
}

/**
 * @param {SampleSelection} selection
 * @param {TableData} table for the whole capture, whose sections are those of cycles
 * @param {boolean} isExact it comes from a trace, where few samples do no harm
 */
function ipcTable(selection, table, isExact) {
	const { events } = selection.profile.graph, names = sectionsOf(table).map(section => section.event);
	const paired = events.filter(event =>
		names.includes(event.name) && events.some(other => other.index === event.instructions));
	const cycles = paired.find(event =>
		event === selection.event || event.instructions === selection.event.index) || paired[0];
	if (!cycles)
		return null;
	const [cycleStacks, instructionStacks] = [cycles.index, cycles.instructions].map(index =>
		selection.stacksOf(track => events[track.event].index === index && !track.level));
	const [spent, done] = [cycleStacks, instructionStacks].map(stacks => costsBy(stacks, one => one.owner));
	const whole = cycleStacks.reduce((sum, { period }) => sum + period, 0);
	const rows = [...new Set([...spent.keys(), ...done.keys()])].map(owner => {
		const costs = [spent, done].map(sums => sums.get(owner) || new Costs());
		const [cycleCount, instructions] = costs.map(({ period }) => period[NEW]);
		const samples = costs.map(sum => sum.samples[NEW]), ipc = instructions / cycleCount;
		return [shareCell(cycleCount, whole), countCell(instructions), countCell(cycleCount),
			cycleCount && done.size ? /** @type {Cell} */ ([hundredths(ipc), ipc]) : "",
			countCell(samples[0]), !isExact && Math.min(...samples) < ENOUGH_SAMPLES ? "yes" : "",
			...functionCells(selection, owner).reverse()];
	});
	return makeTable("ipc", [["overhead", "Overhead", "share"], ["instructions", "Instructions"],
		["cycles", "Cycles"], ["ipc", "IPC"], ["samples", "Samples"],
		["few_samples", "Too few"], ...[...FUNCTION_COLUMNS].reverse()],
	ranked(rows, 0), `${cycles.name}: ${GROUPED.format(whole)} cycles`);
}

/**
 * @param {TableData} table for the whole capture
 * @param {SampleSelection} selection
 * @param {PageData["facts"]} facts
 * @returns {TableData | null} nothing if the page lacks what it takes
 */
function tableForSelection(table, selection, facts) {
	const { name } = table.head;
	if (name === "profile")
		return functionsTable(selection);
	if (!selection.isPartial)
		return table;
	if ((name === "levels" || name === "mem") && selection.profile.graph.tracks.some(track => track.level))
		return memoryTable(selection, name);
	if (name === "ipc" && facts.ipc_method !== "branches")
		return ipcTable(selection, table, facts.ipc_method === "trace");
	return null;
}
