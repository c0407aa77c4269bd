// Choosing threads: by name, process or thread, from a legend or from the whole list.

const NAMED_SERIES = 6;

/** @typedef {Group & {tracks: TrackData[], costs: Costs, isChosen: boolean}} ListedGroup */

/**
 * The groups that the filters on other keys leave, the busiest in the whole capture first.
 * Their costs are those within the chosen time.
 * @param {SampleSelection} selection
 * @returns {ListedGroup[]}
 */
function listGroups(selection) {
	const { profile, grouping } = selection, chosen = selection.threads.get(grouping) || new Set();
	/** @type {Map<Group, ListedGroup & {rank: number}>} */
	const groups = new Map(), everything = { label: NO_LABEL, name: "all", value: undefined };
	for (const track of profile.graph.tracks) {
		if (track.event !== selection.place || track.level || !selection.hasThread(track, grouping))
			continue;
		const group = profile.groupOf(track, grouping) || everything;
		const isChosen = group.value !== undefined && chosen.has(group.value);
		const listed = getOrMake(groups, group, () =>
			({ ...group, tracks: /** @type {TrackData[]} */ ([]), costs: new Costs(), isChosen, rank: 0 }));
		listed.tracks.push(track);
		listed.costs.add(costOfSlices(track, selection.slicesOf(track)));
		listed.rank += costOfSlices(track, track.slices).period;
	}
	return [...groups.values()].sort((a, b) => b.rank - a.rank);
}

class ThreadList {
	/**
	 * @param {State} state
	 * @param {ThreadKey[]} keys
	 */
	constructor(state, keys) {
		this.state = state;
		this.keys = keys;
		this.grouping = keys[0];
		this.choice = chooser("group", "Group threads", keys.map(key => `By ${THREAD_KEYS[key]}`),
			index => state.change({ group: index ? keys[index] : "", ...NO_ZOOM }));
		this.choice.hidden = keys.length < 2;
		this.grid = new Grid((column, read) =>
			column === "name" && read("choosable") ? this.picker(read("value"), "link") : null);
		this.summary = element("summary");
		this.element = element("details", { id: "table-threads" }, this.summary,
			filterBox("threads", query => this.grid.draw(query)), this.grid.element);
		this.element.hidden = !keys.length;
	}

	/**
	 * A button that adds a group to the selection, or takes it out.
	 * @param {string} value
	 * @param {string} style
	 */
	picker(value, style) {
		const { state, grouping } = this, chosen = state.all(grouping);
		const others = chosen.filter(one => one !== value), isChosen = others.length < chosen.length;
		const made = button("", () => state.change({ [grouping]: isChosen ? others : [...others, value] }),
			{ class: `picker ${style}`, "data-focus": `${style} ${value}` });
		setPressed(made, isChosen);
		return made;
	}

	/**
	 * @param {SampleSelection} selection
	 * @param {ListedGroup[]} groups
	 */
	show({ event, grouping }, groups) {
		const whole = groups.reduce((sum, { costs }) => sum + costs.period[NEW], 0);
		const rows = groups.map(({ name, value, costs: { samples, period } }) => [
			shareCell(period[NEW], whole), countCell(samples[NEW]), costCell(period[NEW], event), name,
			value || "", value === undefined ? "" : "yes"]);
		this.grouping = grouping;
		this.choice.selectedIndex = this.keys.indexOf(grouping);
		this.summary.textContent = `Choose from the list of ${GROUPED.format(groups.length)}`;
		this.grid.show(makeTable("threads", [["overhead", "Share", "share"], ["samples", "Samples"],
			["period", unitOf(event).title], ["name", "Name", "key"], ["value"], ["choosable"]],
		ranked(rows, 0)));
	}
}
