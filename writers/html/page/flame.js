// Draws a flame graph, and moves about in it by pointer and keyboard.

const ROW_HEIGHT = 19;
const MIN_FRAME_WIDTH = 1.5, MIN_TEXT_WIDTH = 24;
// Whatever lies beyond these comes into view by zooming.
const MAX_ROWS_ABOVE = 200, MAX_ROWS_BELOW = 300, MAX_FRAMES = 8000;
// A row is thin if none of its frames is wide, and only so many thin ones are drawn.
const MIN_WIDE_FRAME = 12, MAX_THIN_ROWS = 3;
const CHARACTER_WIDTH = 6.3, MARK_WIDTH = 4;
// Ticks that touched would look like a wide match.
const MARK_SPACING = 12;

/**
 * @typedef {object} FlameLook
 * @property {(frame: Frame) => number} weight
 * @property {(frame: Frame, room: number) => string} caption its name, for so many characters
 * @property {(frame: Frame, box: HTMLElement) => void} paint
 * @property {(frame: Frame) => Node[]} describe
 * @property {(frame: Frame) => boolean} holdsMatch itself, or further on
 * @property {(frame: Frame) => void} onSelect
 * @property {(frame: Frame | null) => void} onZoom null asks for the whole graph
 *
 * @typedef {{frame: Frame, left: number, width: number}} Placement in fractions of the width
 */

class FlameGraph {
	/**
	 * @param {FlameLook} look
	 * @param {Frame} root
	 */
	constructor(look, root) {
		this.look = look;
		this.zoomed = this.selected = root;
		/** @type {Map<Element, Frame>} */
		this.frames = new Map();
		/** @type {Map<Frame, HTMLElement>} */
		this.boxes = new Map();
		/** @type {Frame[][]} */
		this.rows = [];
		this.drawnWidth = 0;
		this.canvas = element("div", { class: "frames" });
		this.element = element("div", {
			id: "flame", tabindex: "0", role: "application",
			"aria-label": "Flame graph. Arrow keys move, Enter zooms, Escape resets.",
		}, this.canvas);
		this.listen();
	}

	listen() {
		this.element.addEventListener("click", event => {
			const frame = this.frames.get(/** @type {Element} */ (event.target));
			if (frame)
				this.look.onZoom(frame);
		});
		this.element.addEventListener("keydown", event => {
			if (!event.altKey && !event.ctrlKey && !event.metaKey && this.press(event.key))
				event.preventDefault();
		});
		addTooltip(this.element, event => {
			const frame = this.frames.get(/** @type {Element} */ (event.target));
			return frame && this.look.describe(frame);
		});
		addEventListener("resize", () => {
			if (this.canvas.clientWidth !== this.drawnWidth)
				this.draw();
		});
	}

	/** @param {Frame} zoomed */
	show(zoomed) {
		const hasMoved = zoomed !== this.zoomed;
		if (hasMoved)
			this.zoomed = this.selected = zoomed;
		this.draw();
		if (hasMoved)
			this.reveal(zoomed);
	}

	/**
	 * Keeps a few callers in sight, and as many callees as fit.
	 * @param {Frame} frame
	 */
	reveal(frame) {
		const box = this.boxes.get(frame);
		const fits = this.canvas.offsetHeight <= this.element.clientHeight;
		this.element.scrollTop = box && !fits ? box.offsetTop - 4 * ROW_HEIGHT : 0;
	}

	/** @param {Frame} frame */
	select(frame) {
		const last = this.boxes.get(this.selected), box = this.boxes.get(frame);
		if (last)
			last.classList.remove("selected");
		if (box)
			box.classList.add("selected");
		this.selected = frame;
		this.look.onSelect(frame);
		return box;
	}

	/** @param {string} key */
	press(key) {
		if (key === "Enter" || key === " " || key === "Escape") {
			this.look.onZoom(key === "Escape" ? null : this.selected);
			return true;
		}
		const next = this.neighbour(key), box = next && this.select(next);
		if (box)
			box.scrollIntoView({ block: "nearest" });
		return key.startsWith("Arrow");
	}

	/** @param {string} key */
	neighbour(key) {
		const at = this.rows.findIndex(row => row.includes(this.selected));
		if (key === "ArrowUp")
			return at > 0 && this.rows[at - 1].find(frame => frame === this.selected.parent);
		if (key === "ArrowDown")
			return this.selected.children().filter(frame => this.boxes.has(frame))
				.sort((a, b) => this.look.weight(b) - this.look.weight(a))[0];
		const step = Number(key === "ArrowRight") - Number(key === "ArrowLeft");
		return step !== 0 && this.rows[at][this.rows[at].indexOf(this.selected) + step];
	}

	/** @param {Placement[]} row */
	placeBelow(row) {
		const below = [], whole = this.look.weight(this.zoomed);
		for (const above of row) {
			let left = above.left;
			for (const frame of above.frame.children()) {
				const width = whole && this.look.weight(frame) / whole;
				if (width)
					below.push({ frame, left, width });
				left += width;
			}
		}
		return below;
	}

	/**
	 * @param {Placement} placement
	 * @param {number} pixels
	 */
	isAsWide({ width }, pixels) {
		return width * this.drawnWidth >= pixels;
	}

	/** The frames to draw, and those at which drawing stops, both by row. */
	place() {
		/** @type {Placement[][]} */
		const rows = [];
		for (let frame = this.zoomed.parent; frame && rows.length < MAX_ROWS_ABOVE;
			frame = frame.parent)
			rows.unshift([{ frame, left: 0, width: 1 }]);
		const undrawn = rows.map(() => /** @type {Placement[]} */ ([]));
		let row = [{ frame: this.zoomed, left: 0, width: 1 }];
		for (let depth = 0, count = 0, thinRows = 0; row.length; depth++) {
			thinRows += Number(!row.some(placement => this.isAsWide(placement, MIN_WIDE_FRAME)));
			const goesOn = depth < MAX_ROWS_BELOW && count < MAX_FRAMES && thinRows <= MAX_THIN_ROWS;
			const least = !depth ? 0 : goesOn ? MIN_FRAME_WIDTH : Infinity;
			const drawn = row.filter(placement => this.isAsWide(placement, least));
			undrawn.push(row.filter(placement => !this.isAsWide(placement, least)));
			if (drawn.length)
				rows.push(drawn);
			count += drawn.length;
			row = this.placeBelow(drawn);
		}
		return { rows, undrawn };
	}

	/**
	 * A tick wherever a match is too thin or too deep to draw. A click zooms towards it.
	 * @param {Placement[]} undrawn
	 * @param {number} row
	 */
	makeMarks(undrawn, row) {
		let free = 0;
		return undrawn.flatMap(({ frame, left }) => {
			if (left < free || !this.look.holdsMatch(frame))
				return [];
			const mark = element("div", { class: "mark" });
			mark.style.left = `min(${100 * left}%, 100% - ${MARK_WIDTH}px)`;
			mark.style.top = `${row * ROW_HEIGHT}px`;
			free = left + MARK_SPACING / this.drawnWidth;
			this.frames.set(mark, frame);
			return [mark];
		});
	}

	/**
	 * @param {Placement} placement
	 * @param {number} row
	 */
	makeBox({ frame, left, width }, row) {
		const pixels = width * this.drawnWidth;
		const box = element("div", { class: "frame" },
			pixels < MIN_TEXT_WIDTH ? "" : this.look.caption(frame, pixels / CHARACTER_WIDTH - 1));
		box.style.left = `${100 * left}%`;
		box.style.width = `${100 * width}%`;
		box.style.top = `${row * ROW_HEIGHT}px`;
		box.classList.toggle("above", frame.depth < this.zoomed.depth);
		this.look.paint(frame, box);
		this.frames.set(box, frame);
		this.boxes.set(frame, box);
		return box;
	}

	draw() {
		this.drawnWidth = this.canvas.clientWidth;
		const { rows, undrawn } = this.place(), isCut = undrawn.length > rows.length;
		this.frames.clear();
		this.boxes.clear();
		this.rows = rows.map(row => row.map(placement => placement.frame));
		const boxes = rows.flatMap((row, at) => row.map(placement => this.makeBox(placement, at)));
		if (isCut)
			boxes.push(element("div", { class: "cut" }, "Zoom in to see deeper frames"));
		const marks = undrawn.map((row, at) => this.makeMarks(row, at));
		const hasMarkBelow = isCut && marks[rows.length].length > 0;
		setChildren(this.canvas, [...boxes, ...marks.flat()]);
		this.canvas.style.height = `${(rows.length + (isCut ? 1 + Number(hasMarkBelow) : 0)) * ROW_HEIGHT}px`;
		this.select(this.boxes.has(this.selected) ? this.selected : this.zoomed);
	}
}
