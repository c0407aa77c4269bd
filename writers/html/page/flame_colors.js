// The colours of frames. The style sheet has the lightness, which depends on the theme.

/** By enum pd_label_kind. */
const KINDS = [
	{ name: "Thread", hue: 220, spread: 0, saturation: 14 },
	{ name: "Program", hue: 27, spread: 13, saturation: 88 },
	{ name: "Library", hue: 158, spread: 14, saturation: 42 },
	{ name: "Kernel", hue: 212, spread: 10, saturation: 72 },
	{ name: "JIT", hue: 80, spread: 10, saturation: 50 },
	{ name: "No symbol", hue: 40, spread: 0, saturation: 16 },
	{ name: "Merged", hue: 300, spread: 0, saturation: 10 },
];

/**
 * A function keeps its shade wherever it appears.
 * @param {number} kind
 * @param {string} name
 */
function kindColor(kind, name = "") {
	const { hue, spread, saturation } = KINDS[kind];
	let hash = 0;
	for (let i = 0; i < Math.min(name.length, 200); i++)
		hash = Math.imul(hash ^ name.charCodeAt(i), 0x9e3779b1);
	const shade = (hash >> 24) / 128;
	return `hsl(${hue + spread * shade}, ${saturation}%, var(--frame-lightness))`;
}

/** @param {number} strength from -1, for gone, to 1, for new */
function changeColor(strength) {
	const share = Math.round(100 * Math.sqrt(Math.abs(strength)));
	const color = strength > 0 ? "--frame-worse" : "--frame-better";
	return `color-mix(in srgb, var(${color}) ${share}%, var(--frame-same))`;
}

/**
 * The relative change, faded out where so few samples could differ that much by chance.
 * @param {Costs} costs
 * @param {number} baseScale
 */
function changeStrength(costs, baseScale) {
	const periods = [costs.period[BASE] * baseScale, costs.period[NEW]];
	const rise = periods[NEW] - periods[BASE];
	const noise = Math.hypot(...periods.map((period, side) =>
		period / Math.sqrt(costs.samples[side] || 1)));
	if (!rise)
		return 0;
	const trust = Math.min(Math.max(Math.abs(rise) / noise - 1, 0) / 3, 1);
	return trust * trust * rise / Math.max(...periods);
}
