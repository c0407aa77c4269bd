// Which frames are marked, and how much cost they stand for.

class Search {
	/**
	 * @param {SampleSelection} selection
	 * @param {string} query
	 * @param {number} chosen the function to mark if there is no query
	 */
	constructor(selection, query, chosen) {
		const { labels } = selection.profile;
		this.selection = selection;
		this.isActive = query !== "" || chosen !== NO_LABEL;
		this.problem = "";
		/** @type {boolean[]} by label */
		this.matches = labels.map(label => label.function === chosen);
		try {
			const matches = matcherFor(query);
			if (query)
				this.matches = labels.map(({ name, kind }) => kind !== ADDRESS && matches(name));
		} catch (error) {
			this.isActive = false;
			this.problem = "Not a valid pattern";
		}
		this.functions = [...selection.functions].filter(([label]) => this.matches[label]);
		this.isInRareCalls = this.functions.some(([label]) => selection.cutCosts.has(label)) &&
			selection.functions.has(RARE_CALLS);
	}

	/** @param {number} label */
	marks(label) {
		return this.matches[label] === true || label === RARE_CALLS && this.isInRareCalls;
	}

	/**
	 * The cost of the stacks through @frame that have a match, each counted once.
	 * @param {Frame} frame
	 * @param {number} side
	 */
	costIn(frame, side) {
		return this.selection.measure(frame.costWhere(stack =>
			this.matches[stack.group] || stack.labels.some(label => this.matches[label])), side);
	}

	/**
	 * @param {Frame} whole
	 * @param {Frame} zoomed
	 * @param {number} side
	 */
	summary(whole, zoomed, side) {
		const { selection } = this;
		if (!this.isActive)
			return this.problem;
		const found = this.functions.reduce((most, [, { total }]) =>
			Math.max(most, selection.measure(total, side)), this.costIn(whole, side));
		if (!found && !this.isInRareCalls)
			return selection.profile.graph.mergedBelow.functions ? "No match outside [rare functions]"
				: "No match";
		const bound = this.isInRareCalls ? "≥ " : "";
		const isExact = !selection.isPartial && this.functions.length === 1;
		const ofAll = (isExact ? "" : bound) + percent(found, selection.measure(whole.total, side));
		if (zoomed.stacks === whole.stacks)
			return `${ofAll} matched${this.isInRareCalls ? ", some inside [rare calls]" : ""}`;
		const ofZoom = percent(this.costIn(zoomed, side), selection.measure(zoomed.total, side));
		return `${bound}${ofZoom} of the zoom matched, ${ofAll} of all`;
	}
}
