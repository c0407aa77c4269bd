// Cost over time, as columns that are stacked by group of threads. Dragging on it selects a time.

const MAX_TICKS = 10;
/** The share of the axis in which a label may begin, so that it fits on a phone. */
const LABELLED_AXIS = 0.88;
/** Nanoseconds below which seconds, as --time takes them, are mostly zeros. */
const SHORT_CAPTURE = 1e7;
const INPUTS_NOTE = "Each input's time counts from its own first sample, so they lie over each other.";
const EXACT = new Intl.NumberFormat("en-US", { maximumFractionDigits: 6 });

/**
 * @typedef {{name: string, value?: string, color: string, isFaded: boolean, periods: number[]}} Series
 */

class Timeline {
	/**
	 * @param {State} state
	 * @param {NonNullable<GraphData["times"]>} times
	 */
	constructor(state, { first, last, step }) {
		this.state = state;
		this.step = step;
		this.isShort = last < SHORT_CAPTURE;
		this.first = Math.floor(first / step);
		this.count = Math.floor(last / step) - this.first + 1;
		/** @type {{from: number, to: number} | null} as columns, the last excluded */
		this.range = null;
		/** @type {(column: number) => Node[] | undefined} */
		this.describe = () => undefined;
		this.peak = element("div", { class: "peak muted" });
		this.columns = element("div", { class: "columns", role: "application", tabindex: "0" });
		this.element = element("div", { class: "timeline" }, this.peak, this.columns, this.axis());
		addTooltip(this.columns, event => this.describe(this.columnAt(event)));
		this.listenForDrags();
		this.columns.addEventListener("keydown", event => this.press(event));
	}

	/** @param {PointerEvent} event */
	columnAt({ clientX }) {
		const { left, width } = this.columns.getBoundingClientRect();
		return Math.min(Math.max(Math.floor(this.count * (clientX - left) / width), 0), this.count - 1);
	}

	listenForDrags() {
		let anchor = -1;
		/** @param {PointerEvent} event */
		const dragged = event => ({
			from: Math.min(anchor, this.columnAt(event)), to: Math.max(anchor, this.columnAt(event)) + 1,
		});
		this.columns.addEventListener("pointerdown", event => {
			anchor = event.button ? -1 : this.columnAt(event);
			this.columns.setPointerCapture(event.pointerId);
		});
		this.columns.addEventListener("pointermove", event => anchor < 0 || this.shade(dragged(event)));
		this.columns.addEventListener("pointercancel", () => {
			anchor = -1;
			this.shade(this.range);
		});
		this.columns.addEventListener("pointerup", event => {
			if (anchor < 0)
				return;
			this.choose(dragged(event));
			anchor = -1;
			showTooltip(this.describe(this.columnAt(event)), event);
		});
	}

	/**
	 * Arrows move the range, or with Shift its end.
	 * @param {KeyboardEvent} event
	 */
	press(event) {
		const move = Number(event.key === "ArrowRight") - Number(event.key === "ArrowLeft");
		if (event.key === "Escape")
			this.state.change({ time: "" });
		if (!move || event.altKey || event.ctrlKey || event.metaKey)
			return;
		event.preventDefault();
		const next = !this.range ? { from: 0, to: 1 }
			: { from: this.range.from + (event.shiftKey ? 0 : move), to: this.range.to + move };
		if (next.from >= 0 && next.from < next.to && next.to <= this.count)
			this.choose(next, "time");
	}

	/** @param {{from: number, to: number}} range */
	choose({ from, to }, step = "") {
		const bounds = [from, to].map(column => seconds((this.first + column) * this.step));
		this.state.change({ time: to - from < this.count ? bounds.join(",") : "" }, step);
	}

	/** @param {{from: number, to: number} | null} range */
	shade(range) {
		[...this.columns.children].forEach((column, at) => {
			column.className = !range ? "" : at >= range.from && at < range.to ? "inside" : "outside";
		});
	}

	/** @param {number} nanoseconds with as many digits as tell slices apart */
	instant(nanoseconds) {
		if (!nanoseconds)
			return "0";
		return this.isShort ? duration(nanoseconds, EXACT) : `${seconds(nanoseconds)} s`;
	}

	axis() {
		const start = this.first * this.step, length = this.count * this.step;
		const decade = 10 ** Math.floor(Math.log10(Math.max(length / MAX_TICKS, 1)));
		const step = decade * ([1, 2, 5].find(n => length / (n * decade) <= MAX_TICKS) || 10);
		const axis = element("div", { class: "axis muted" }), first = Math.ceil(start / step);
		for (let i = 0; i <= MAX_TICKS && (first + i) * step < start + LABELLED_AXIS * length; i++) {
			const tick = element("span", {}, this.instant((first + i) * step));
			tick.style.left = `${100 * ((first + i) * step - start) / length}%`;
			axis.append(tick);
		}
		return axis;
	}

	/** @param {TrackData[]} tracks */
	periodsOf(tracks) {
		const periods = new Array(this.count).fill(0);
		for (const track of tracks) {
			for (const slice of track.slices.filter(([at]) => at !== NO_SLICE))
				periods[slice[0] - this.first] += costOfSlices(track, [slice]).period;
		}
		return periods;
	}

	/**
	 * @param {SampleSelection} selection
	 * @param {Series[]} series
	 */
	show({ event, slices }, series) {
		const sums = Array.from({ length: this.count }, (_, at) =>
			series.reduce((sum, { periods }) => sum + periods[at], 0));
		const peak = Math.max(...sums);
		/** @param {number} period */
		const amount = period => {
			if (unitOf(event).title === "Waiting")
				return `${duration(period)} of waits`;
			return event.clock ? `${(period / this.step).toFixed(2)} CPUs`
				: `${cost(period * 1e9 / this.step, event)}/s`;
		};
		setChildren(this.columns, sums.map((_, at) => element("div", {},
			...series.filter(({ periods }) => periods[at]).map(({ periods, color, isFaded }) => {
				const part = element("i", { class: isFaded ? "faded" : "" });
				part.style.height = `${100 * periods[at] / peak}%`;
				part.style.background = color;
				return part;
			}))));
		this.range = slices && { from: slices.from - this.first, to: slices.to - this.first };
		this.shade(this.range);
		this.peak.textContent = `peak ${amount(peak)}, in slices of ${duration(this.step)} · drag to select`;
		this.columns.setAttribute("aria-label", `${event.name} over time. Arrow keys select, Escape clears.`);
		this.describe = at => tooltipContent(
			[0, 1].map(end => this.instant((this.first + at + end) * this.step)).join(" to "),
			series.filter(({ periods }) => periods[at]).map(({ color, name, periods }) =>
				[legendItem(color, name), amount(periods[at])]));
	}
}

class ActivityPanel {
	/**
	 * @param {State} state
	 * @param {Profile} profile
	 */
	constructor(state, { graph: { times }, keys }) {
		this.timeline = times && times.last > times.first ? new Timeline(state, times) : null;
		this.list = new ThreadList(state, keys);
		this.legend = element("div", { class: "legend" });
		this.untimed = element("p", { class: "footnote" });
		this.element = panel("activity", this.timeline ? "Activity" : "Threads",
			[this.legend, this.list.choice], this.timeline ? this.timeline.element : element("div"),
			this.untimed, ...footnotes([this.timeline && keys.includes("input") ? INPUTS_NOTE : ""]),
			this.list.element);
		this.element.hidden = !this.timeline && !keys.length;
	}

	/**
	 * The busiest groups have colours of their own, which choosing does not change.
	 * @param {ListedGroup[]} groups
	 * @param {boolean} hasChoice
	 * @returns {Series[]}
	 */
	seriesOf(groups, hasChoice) {
		const rest = groups.slice(NAMED_SERIES);
		const parts = [
			...groups.slice(0, NAMED_SERIES).map((group, i) => ({ ...group, shade: String(i) })),
			...[true, false].map(isChosen => ({
				name: isChosen ? "other chosen" : "others", value: undefined, isChosen,
				shade: isChosen ? "chosen" : "rest",
				tracks: rest.filter(group => group.isChosen === isChosen).flatMap(group => group.tracks),
			}))];
		return parts.filter(part => part.tracks.length).map(({ name, value, shade, isChosen, tracks }) => ({
			name, value, color: `var(--series-${shade})`, isFaded: hasChoice && !isChosen,
			periods: this.timeline ? this.timeline.periodsOf(tracks) : [],
		}));
	}

	/** @param {SampleSelection} selection */
	show(selection) {
		const groups = listGroups(selection);
		const series = this.seriesOf(groups, selection.threads.has(selection.grouping));
		this.list.show(selection, groups);
		setChildren(this.legend, series.map(({ color, name, value }) => {
			const item = value === undefined ? element("span") : this.list.picker(value, "chip");
			item.append(legendItem(color, name));
			return item;
		}));
		const untimed = groups.flatMap(group => group.tracks).reduce((sum, track) =>
			sum.add(costOfSlices(track, track.slices.filter(([at]) => at === NO_SLICE))), new Costs());
		this.untimed.hidden = !this.timeline || !untimed.samples[NEW];
		this.untimed.textContent = "The chart, and any selection of time, leave out what has no time: " +
			`${counted(untimed.samples[NEW], "sample")}, ${cost(untimed.period[NEW], selection.event)}.`;
		if (this.timeline)
			this.timeline.show(selection, series);
	}
}
