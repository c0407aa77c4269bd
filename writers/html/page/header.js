// The top of the page: what it is about, its main figures, its warnings, and what is selected.

/**
 * @param {string} label
 * @param {Node | string} value
 */
function tile(label, value, tone = "") {
	return element("div", { class: `tile ${tone}` }, element("dt", {}, label), element("dd", {}, value));
}

/** @param {PageData} data */
function reportTiles({ capture, filters }) {
	const tiles = capture.samples ? [tile("Samples", GROUPED.format(capture.samples))] : [];
	const title = Object.keys(filters).length ? "Whole capture" : "Duration";
	if (capture.duration)
		tiles.push(tile(title, duration(capture.duration)));
	return tiles;
}

/** @param {SampleSelection} selection */
function selectionTiles(selection) {
	const { event, total, profile: { graph: { times } } } = selection, span = selection.span();
	const period = total.period[NEW], tiles = [tile("Samples", GROUPED.format(total.samples[NEW]))];
	if (period !== total.samples[NEW])
		tiles.push(tile(unitOf(event).title, event.clock ? duration(period) : magnitude(period)));
	if (span && times && times.last > times.first) {
		const length = Math.min(span.end, times.last) - Math.max(span.start, times.first);
		tiles.push(tile("Duration", duration(Math.max(length, 0))));
	}
	return tiles;
}

/** @param {PageData} data */
function verdictTiles({ capture, facts }) {
	const isDamaged = capture.notes.some(note => note.damage);
	const verdict = isDamaged ? "Damaged input" : facts.regressed ? "Regression" : "No regression";
	return [tile("Verdict", verdict, isDamaged || facts.regressed ? "regressed" : "improved"),
		...["regressed", "improved", ...facts.rows_moved ? ["moved"] : []].map(word =>
			tile(`Rows ${word}`, GROUPED.format(Number(facts[`rows_${word}`]))))];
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

class Header {
	/** @param {View} view */
	constructor(view) {
		const { data: { capture, facts, filters }, events, state, isComparison } = view;
		const title = isComparison ? `${facts.base} → ${facts.new}` : capture.name;
		const date = capture.date ? `recorded ${capture.date}`
			: capture.fileDate && `file dated ${capture.fileDate}`;
		const origin = [capture.host, capture.arch, capture.kernel && `Linux ${capture.kernel}`,
			date && date.replace("T", " ").replace("Z", " UTC")];
		this.view = view;
		this.choice = chooser("event", "Event", events,
			index => state.change({ event: index ? events[index] : "" }));
		this.tiles = element("dl", { class: "tiles" }, ...events.length > 1
			? [tile(`Event, of ${GROUPED.format(events.length)}`, this.choice)]
			: events.map(event => tile("Event", event)));
		this.bar = element("div", { id: "selection" });
		document.title = `${title} · pdconv`;
		byId("header").append(element("div", { class: "title" }, element("h1", {}, title),
			element("p", { class: "muted" }, isComparison ? thresholdsText(facts)
				: origin.filter(Boolean).join(" · ")),
			optionsText(filters) && element("p", { id: "filters" }, "Only ",
				element("code", {}, optionsText(filters)))), this.tiles);
	}

	/** @param {SampleSelection} selection */
	chips(selection) {
		const { state, data } = this.view, span = selection.span();
		/** @type {(text: string, change: StateChange) => HTMLElement} */
		const chip = (text, change) => button(text, () => state.change(change),
			{ class: "remove", title: "Take this out of the selection" });
		const threads = [...selection.threads].flatMap(([key, values]) => [...values].map(value =>
			chip(`${key} ${value}`, { [key]: [...values].filter(other => other !== value) })));
		const time = selection.slices && span
			? chip(`${seconds(span.start)} to ${seconds(span.end)} s`, { time: "" }) : "";
		const nothing = Object.fromEntries(SELECTION_KEYS.map(key => [key, ""]));
		const report = reportArguments(selection, data.filters);
		const command = element("span", { class: "muted" },
			...selection.stacks.length ? [] : ["No samples are selected. "],
			...report ? ["As in pdconv report ", element("code", {}, report)] : []);
		return [time, ...threads, button("Select all", () => state.change(nothing), { id: "select-all" }),
			command];
	}

	/** @param {SampleSelection | null} selection */
	show(selection) {
		const { data, events, isComparison } = this.view;
		const tiles = isComparison ? verdictTiles(data)
			: selection ? selectionTiles(selection) : reportTiles(data);
		if (data.capture.lost)
			tiles.push(tile("Lost", GROUPED.format(data.capture.lost), "warning"));
		[...this.tiles.children].slice(Math.min(events.length, 1)).forEach(old => old.remove());
		this.tiles.append(...tiles);
		this.choice.selectedIndex = this.view.eventPlace();
		this.bar.hidden = !selection || !selection.isPartial;
		setChildren(this.bar, selection && selection.isPartial ? this.chips(selection) : []);
	}
}
