// The data that ../data.c puts in the page. It is private to the two, and not a stored format.

interface PageData {
	capture: CaptureData;
	facts: Record<string, unknown>;
	filters: Record<string, string>;
	tables: TableData[];
	activity?: TableData;
	graph?: GraphData;
}

interface CaptureData {
	name: string;
	host?: string;
	arch?: string;
	kernel?: string;
	date?: string;
	samples: number;
	lost: number;
	/** In nanoseconds. */
	duration?: number;
	notes: { text: string; damage: boolean }[];
}

/** A text, which is empty if absent; or a number's exact text and its value. */
type Cell = string | [string, number];

interface ColumnData {
	name: string;
	/** Absent if people need not see the column. */
	label?: string;
	kind: "plain" | "key" | "share" | "change" | "number";
}

interface TableData {
	head: {
		name?: string;
		title?: string;
		footnote?: string;
		headless: boolean;
		columns: ColumnData[];
		sections: { heading?: string; start: number }[];
	};
	rows: Cell[][];
}

interface EventData {
	name: string;
	index: number;
	hasStacks: boolean;
	/** Its period is in nanoseconds. */
	clock: boolean;
}

interface GraphData {
	/** 2 in a comparison: the new capture, then the base. */
	sides: number;
	/** The share of an event below which calls were cut out, or 0. */
	foldedBelow: number;
	/** The first nodes are their roots. */
	events: EventData[];
	/** Name, object, enum pd_label_kind, and 1 if inlined. */
	labels: [string, string, number, number][];
	/** For each: how far back its parent is, its label, then each side's own samples and period. */
	nodes: number[];
}
