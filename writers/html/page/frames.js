// Stacks as a tree of frames, callers first or inverted. Frames are made as they are drawn.

/**
 * The frame at @depth of @stack, whose group is its outermost; NO_LABEL past its end.
 * @param {Stack} stack
 * @param {number} depth
 * @param {boolean} isInverted
 */
function labelAt({ labels, group }, depth, isInverted) {
	const at = isInverted ? labels.length - 1 - depth : depth - Number(group !== NO_LABEL);
	if (at === -1)
		return group;
	return at >= 0 && at < labels.length ? labels[at] : NO_LABEL;
}

class Frame {
	/**
	 * @param {Label[]} labels
	 * @param {boolean} isInverted its children are its callers
	 * @param {Stack[]} stacks those that pass through it
	 * @param {Frame | null} parent
	 */
	constructor(labels, isInverted, stacks, parent = null, label = NO_LABEL) {
		this.labels = labels;
		this.isInverted = isInverted;
		this.stacks = stacks;
		this.parent = parent;
		this.label = label;
		/** @type {number} */
		this.depth = parent ? parent.depth + 1 : 0;
		this.total = this.costWhere(() => true);
		/** @type {Frame[] | null} */
		this.knownChildren = null;
	}

	/** @returns {Label} the root passes for a group of threads */
	get labelled() {
		return this.labels[this.label] ||
			{ name: "", dso: "", kind: THREAD, isInlined: false, function: NO_LABEL };
	}

	/** @param {(stack: Stack) => boolean} isWanted */
	costWhere(isWanted) {
		return this.stacks.reduce((sum, stack) => isWanted(stack) ? sum.add(stack) : sum, new Costs());
	}

	/**
	 * Whether @stack has such a label in this frame's children or further on.
	 * @param {Stack} stack
	 * @param {(label: number) => boolean} isWanted
	 */
	leadsTo(stack, isWanted) {
		for (let depth = this.depth, label; (label = labelAt(stack, depth, this.isInverted)) >= 0; depth++) {
			if (isWanted(label))
				return true;
		}
		return false;
	}

	/**
	 * In the order of their names, so that two graphs of one program look alike.
	 * @returns {Frame[]}
	 */
	children() {
		if (this.knownChildren)
			return this.knownChildren;
		/** @type {Map<number, Stack[]>} */
		const parts = new Map(), { labels, isInverted } = this;
		for (const stack of this.stacks)
			getOrMake(parts, labelAt(stack, this.depth, isInverted), () => []).push(stack);
		parts.delete(NO_LABEL);
		this.knownChildren = [...parts]
			.sort(([a], [b]) => compareValues(labels[a].name, labels[b].name) || a - b)
			.map(([label, stacks]) => new Frame(labels, isInverted, stacks, this, label));
		return this.knownChildren;
	}

	/** The labels from the root to here, as the URL keeps them. */
	route() {
		const labels = [];
		for (let frame = /** @type {Frame} */ (this); frame.parent; frame = frame.parent)
			labels.push(frame.label);
		return labels.reverse().join(".");
	}

	/**
	 * As far as @route leads, since a selection may lack its end.
	 * @param {string} route
	 */
	follow(route) {
		let frame = /** @type {Frame} */ (this);
		for (const label of route.split(".")) {
			const child = frame.children().find(one => String(one.label) === label);
			if (!child)
				break;
			frame = child;
		}
		return frame;
	}
}
