// Cost over time, as columns that are stacked by thread name.

const MAX_TICKS = 10;

/**
 * @typedef {{name: string, color: string, periods: number[]}} Series
 */

class ActivityPanel {
	/**
	 * @param {TableData} table
	 * @param {number} length of the capture, in nanoseconds
	 */
	constructor(table, length) {
		this.rows = table.rows;
		this.read = cellReader(table);
		this.width = cellNumber(this.read(table.rows[0], "slice_ns"));
		const slices = table.rows.map(row => cellNumber(this.read(row, "slice")));
		const first = slices.reduce((a, b) => Math.min(a, b));
		const last = slices.reduce((a, b) => Math.max(a, b));
		// A time filter may leave much of the capture empty.
		this.first = first > last - first ? first : 0;
		this.count = last - this.first + 1;
		/** @type {(slice: number) => Node[] | undefined} */
		this.describe = () => undefined;
		this.legend = element("div", { class: "legend" });
		this.peak = element("div", { class: "peak muted" });
		this.columns = element("div", { class: "columns", role: "img" });
		this.element = panel("activity", "Activity", [this.legend],
			element("div", { class: "timeline" }, this.peak, this.columns, this.axis()));
		this.element.hidden = !length;
		addTooltip(this.columns, target =>
			this.describe([...this.columns.children].findIndex(column => column.contains(target))));
	}

	axis() {
		const start = this.first * this.width, length = this.count * this.width;
		const decade = 10 ** Math.floor(Math.log10(Math.max(length / MAX_TICKS, 1)));
		const step = decade * ([1, 2, 5].find(n => length / (n * decade) <= MAX_TICKS) || 10);
		const axis = element("div", { class: "axis muted" });
		for (let time = Math.ceil(start / step) * step; time < start + 0.97 * length; time += step) {
			const tick = element("span", {}, time ? duration(time, GROUPED) : "0");
			tick.style.left = `${100 * (time - start) / length}%`;
			axis.append(tick);
		}
		return axis;
	}

	/** @param {EventData} event */
	seriesOf(event) {
		/** @type {Map<string, Series>} */
		const all = new Map();
		for (const row of this.rows) {
			if (cellNumber(this.read(row, "event_index")) !== event.index)
				continue;
			const comm = cellText(this.read(row, "comm"));
			const series = all.get(comm) || {
				name: comm || (all.size ? "others" : "all"),
				color: `var(--series-${comm || !all.size ? all.size : "rest"}, var(--series-rest))`,
				periods: new Array(this.count).fill(0),
			};
			all.set(comm, series);
			series.periods[cellNumber(this.read(row, "slice")) - this.first] +=
				cellNumber(this.read(row, "period"));
		}
		return [...all.values()];
	}

	/** @param {EventData} event */
	showEvent(event) {
		const series = this.seriesOf(event);
		const sums = Array.from({ length: this.count }, (_, slice) =>
			series.reduce((sum, { periods }) => sum + periods[slice], 0));
		const peak = Math.max(...sums);
		/** @param {number} period */
		const amount = period => event.clock ? `${(period / this.width).toFixed(2)} CPUs`
			: `${cost(period * 1e9 / this.width, event)}/s`;
		setChildren(this.columns, sums.map((_, slice) => element("div", {},
			...series.filter(({ periods }) => periods[slice]).map(({ periods, color }) => {
				const part = element("i");
				part.style.height = `${100 * periods[slice] / peak}%`;
				part.style.background = color;
				return part;
			}))));
		setChildren(this.legend, series.map(({ color, name }) => legendItem(color, name)));
		this.peak.textContent = `peak ${amount(peak)}, in slices of ${duration(this.width)}`;
		this.columns.setAttribute("aria-label", `${event.name} over time: ${this.peak.textContent}`);
		this.describe = slice => slice < 0 ? undefined : tooltipContent(
			[0, 1].map(end => duration((this.first + slice + end) * this.width, GROUPED)).join(" to "),
			series.filter(({ periods }) => periods[slice]).map(({ color, name, periods }) =>
				[legendItem(color, name), amount(periods[slice])]));
	}
}
