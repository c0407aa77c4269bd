// The stacks as a tree of frames, callers first or inverted. Frames are made as they are drawn.

const NEW = 0, BASE = 1;
/** A cost is samples and period for the new capture, then the same for the base. */
const COST_SIZE = 4;
const NO_LABEL = -1;

/** @type {(costs: Float64Array, side: number) => number} */
const samplesOf = (costs, side) => costs[2 * side];
/** @type {(costs: Float64Array, side: number) => number} */
const periodOf = (costs, side) => costs[2 * side + 1];

/**
 * @param {Float64Array} sum
 * @param {Float64Array} costs
 * @param {number} node
 */
function addCost(sum, costs, node, at = 0) {
	for (let i = 0; i < COST_SIZE; i++)
		sum[at * COST_SIZE + i] += costs[node * COST_SIZE + i];
}

class Stacks {
	/** @param {GraphData} graph */
	constructor(graph) {
		const stride = 2 + 2 * graph.sides, count = graph.nodes.length / stride;
		this.graph = graph;
		this.parent = new Int32Array(count);
		this.label = new Int32Array(count);
		this.firstChild = new Int32Array(count);
		this.nextSibling = new Int32Array(count);
		this.own = new Float64Array(count * COST_SIZE);
		this.total = new Float64Array(count * COST_SIZE);
		for (let node = count - 1; node >= 0; node--) {
			const isRoot = node < graph.events.length;
			const parent = this.parent[node] = node - graph.nodes[node * stride];
			this.label[node] = isRoot ? NO_LABEL : graph.nodes[node * stride + 1];
			for (let i = 2; i < stride; i++)
				this.own[node * COST_SIZE + i - 2] = graph.nodes[node * stride + i];
			addCost(this.total, this.own, node, node);
			if (isRoot)
				continue;
			addCost(this.total, this.total, node, parent);
			this.nextSibling[node] = this.firstChild[parent];
			this.firstChild[parent] = node;
		}
	}

	/** @param {number} node */
	childrenOf(node) {
		const children = [];
		for (let child = this.firstChild[node]; child; child = this.nextSibling[child])
			children.push(child);
		return children;
	}

	/**
	 * Visits @root and what lies below it, except below the nodes for which @visit is false.
	 * @param {number} root
	 * @param {(node: number) => boolean} visit
	 */
	walk(root, visit) {
		const waiting = [root];
		for (let node; (node = waiting.pop()) !== undefined;)
			if (visit(node))
				this.childrenOf(node).forEach(child => waiting.push(child));
	}

	/**
	 * The cost of the stacks that have a matching frame, each counted once.
	 * @param {number} root
	 * @param {boolean[]} matches by label
	 */
	matchingCost(root, matches) {
		const sum = new Float64Array(COST_SIZE);
		this.walk(root, node => {
			if (matches[this.label[node]])
				addCost(sum, this.total, node);
			return !matches[this.label[node]];
		});
		return sum;
	}
}

class Frame {
	/**
	 * @param {Stacks} stacks
	 * @param {Frame | null} parent
	 * @param {number} label
	 */
	constructor(stacks, parent, label) {
		this.stacks = stacks;
		this.parent = parent;
		this.label = label;
		/** @type {number} */
		this.depth = parent ? parent.depth + 1 : 0;
		this.total = new Float64Array(COST_SIZE);
		/** @type {Float64Array | null} */
		this.own = null;
		/** @type {Frame[] | null} */
		this.knownChildren = null;
	}

	/** In the order of their names, so that two graphs of one program look alike. */
	children() {
		const labels = this.stacks.graph.labels;
		if (!this.knownChildren)
			this.knownChildren = this.findChildren().sort((a, b) =>
				compareValues(labels[a.label][0], labels[b.label][0]) || a.label - b.label);
		return this.knownChildren;
	}

	/** @returns {Frame[]} */
	findChildren() {
		return [];
	}
}

/** Its children are what it calls. */
class CallerFrame extends Frame {
	/**
	 * @param {Stacks} stacks
	 * @param {Frame | null} parent
	 * @param {number} node
	 */
	constructor(stacks, parent, node) {
		super(stacks, parent, stacks.label[node]);
		this.node = node;
		this.total = stacks.total.subarray(node * COST_SIZE, (node + 1) * COST_SIZE);
		this.own = stacks.own.subarray(node * COST_SIZE, (node + 1) * COST_SIZE);
	}

	/** @returns {Frame[]} */
	findChildren() {
		return this.stacks.childrenOf(this.node).map(at => new CallerFrame(this.stacks, this, at));
	}
}

/** Its children are its callers. */
class CalleeFrame extends Frame {
	/**
	 * @param {Stacks} stacks
	 * @param {Frame | null} parent
	 * @param {number} label
	 */
	constructor(stacks, parent, label) {
		super(stacks, parent, label);
		/** @type {number[]} The last node of each stack that passes through it. */
		this.ends = [];
		/** @type {number[]} The node that comes next on the way up each of those. */
		this.nexts = [];
	}

	/**
	 * @param {Stacks} stacks
	 * @param {number} root
	 */
	static above(stacks, root) {
		const frame = new CalleeFrame(stacks, null, NO_LABEL);
		stacks.walk(root, node => {
			if (stacks.own[node * COST_SIZE] || stacks.own[node * COST_SIZE + 2])
				frame.addStack(node, node);
			return true;
		});
		return frame;
	}

	/**
	 * @param {number} end
	 * @param {number} next
	 */
	addStack(end, next) {
		this.ends.push(end);
		this.nexts.push(next);
		addCost(this.total, this.stacks.own, end);
	}

	/** @returns {Frame[]} */
	findChildren() {
		/** @type {Map<number, CalleeFrame>} */
		const callers = new Map();
		this.nexts.forEach((node, i) => {
			const label = this.stacks.label[node];
			if (label === NO_LABEL)
				return;
			const caller = callers.get(label) || new CalleeFrame(this.stacks, this, label);
			callers.set(label, caller);
			caller.addStack(this.ends[i], this.stacks.parent[node]);
		});
		return [...callers.values()];
	}
}
