// Puts the page together, and draws it afresh from the state whenever that changes.

const WHOLE_CAPTURE_NOTICE = "This table is of the whole capture, and does not follow the selection.";

/**
 * The graph's events, or else those of tables that have too many sections to show at once.
 * @param {PageData} data
 */
function listEvents({ graph, tables }) {
	const names = graph ? graph.events.map(event => event.name) : [...new Set(tables
		.filter(table => table.head.sections.length > MAX_STACKED_SECTIONS)
		.flatMap(table => sectionsOf(table).map(section => section.event)))];
	/** @type {Map<string, number>} */
	const counts = new Map();
	return names.map(name => {
		const count = (counts.get(name) || 0) + 1;
		counts.set(name, count);
		return count > 1 ? `${name} #${count}` : name;
	});
}

class View {
	/** @param {PageData} data */
	constructor(data) {
		this.data = data;
		this.isComparison = "regressed" in data.facts;
		this.state = new State(() => this.draw());
		this.events = listEvents(data);
		this.profile = data.graph && new Profile(data.graph);
		this.selectionKey = "";
		/** @type {SampleSelection | null} */
		this.selection = null;
		/** @type {Comparison | null} */
		this.comparison = null;
		/** @type {CellLinker} */
		this.functionLink = (column, read) => {
			const label = column === "symbol" && this.profile
				? this.profile.findFunction(read("symbol"), read("dso")) : NO_LABEL;
			return label === NO_LABEL ? null
				: button("", () => this.chooseFunction(label, { search: "", ...NO_ZOOM }), { class: "link" });
		};
		const selection = this.select();
		this.tables = data.tables.filter(({ head }) => !head.headless).map(table => new TablePanel(
			this.forPeople(table), selection && table.head.name === "profile" ? "Top functions"
				: titleOf(table.head), this.functionLink));
		this.header = new Header(this);
		this.activity = selection && !this.isComparison
			? new ActivityPanel(this.state, selection.profile) : null;
		this.flame = selection && new FlamePanel(this, selection);
		this.calls = selection && new FunctionPanel(this);
	}

	/** @param {TableData} table */
	forPeople(table) {
		const { facts, graph } = this.data;
		const events = new Map((graph ? graph.events : []).map(event => [event.name, event]));
		const worded = this.isComparison ? withWordedIntervals(table, facts) : table;
		return this.isComparison && facts.measure !== "period" ? worded : withUnits(worded, name =>
			events.get(name) || { name, clock: /^(cpu-clock|task-clock|offcpu-time)\b/.test(name) });
	}

	eventPlace() {
		return Math.max(this.events.indexOf(this.state.get("event")), 0);
	}

	chosenFunction() {
		const { state, profile } = this;
		return profile && state.get("function")
			? profile.findFunction(state.get("function"), state.get("dso")) : NO_LABEL;
	}

	/**
	 * @param {number} label
	 * @param {StateChange} more
	 */
	chooseFunction(label, more) {
		if (!this.profile || !this.calls)
			return;
		const { name, dso } = this.profile.labels[label];
		this.state.change({ function: name, dso, ...more });
		this.calls.element.scrollIntoView({ block: "nearest" });
	}

	/** What the samples shown depend on. */
	currentKey() {
		return JSON.stringify([this.eventPlace(), this.state.get("group"),
			SELECTION_KEYS.map(key => this.state.all(key))]);
	}

	select() {
		const { profile, state } = this;
		this.selection = profile ? new SampleSelection(profile, this.eventPlace(), state) : null;
		return this.selection;
	}

	drawTables() {
		const { selection, isComparison, data } = this;
		const event = selection ? selection.event.name : this.events[this.eventPlace()] || "";
		for (const part of this.tables) {
			const table = selection && !isComparison
				? tableForSelection(part.table, selection, data.facts) : part.table;
			// A comparison's verdict rests on every event, so a few are all kept in sight.
			const showsAll = (isComparison || !selection) &&
				part.table.head.sections.length <= MAX_STACKED_SECTIONS;
			part.show(table || part.table, showsAll ? "" : event, table ? "" : WHOLE_CAPTURE_NOTICE);
		}
	}

	draw() {
		const key = this.currentKey(), isNew = key !== this.selectionKey;
		const focus = document.activeElement && document.activeElement.getAttribute("data-focus");
		const selection = isNew && this.selectionKey ? this.select() : this.selection;
		this.selectionKey = key;
		this.comparison = selection && this.isComparison
			? new Comparison(selection, this.state, this.data.facts) : null;
		hideTooltip();
		if (isNew) {
			this.header.show(selection);
			this.drawTables();
		}
		for (const part of [isNew && this.activity, this.flame, this.calls]) {
			if (part && selection)
				part.show(selection);
		}
		// The button that was pressed may have been made anew.
		const successor = focus && document.querySelector(`[data-focus="${CSS.escape(focus)}"]`);
		if (successor instanceof HTMLElement)
			successor.focus({ preventScroll: true });
	}

	start() {
		const { activity, flame, calls, tables, data } = this;
		const parts = this.isComparison ? [...tables, flame, calls]
			: [activity, { element: this.header.bar }, flame, calls, ...tables];
		byId("main").append(notesList(data.capture), ...parts.flatMap(part => part ? [part.element] : []),
			...data.tables.filter(({ head }) => head.headless).map(factsPanel));
		for (const type of ["pointerdown", "keydown", "scroll"])
			addEventListener(type, hideTooltip, { capture: true });
		this.draw();
	}
}

new View(JSON.parse(byId("data").textContent || "")).start();
