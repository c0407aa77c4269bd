// The data that ../data.c and ../graph_data.c put in the page. It is private to them.

interface PageData {
	capture: CaptureData;
	facts: Record<string, unknown>;
	filters: Record<string, string>;
	tables: TableData[];
	graph?: GraphData;
}

interface CaptureData {
	name: string;
	host?: string;
	arch?: string;
	kernel?: string;
	/** Of the recording, or else of the file. */
	date?: string;
	fileDate?: string;
	samples: number;
	lost: number;
	/** In nanoseconds, before any filter. */
	duration?: number;
	notes: { text: string; damage: boolean }[];
}

/** A text, which is empty if absent; or a number's exact text and its value. */
type Cell = string | [string, number];

interface ColumnData {
	name: string;
	/** Absent if people need not see the column. */
	label?: string;
	/** Absent for the other kinds, which the page tells apart by their cells. */
	kind?: "key" | "share";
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
	/** Its period is in nanoseconds. */
	clock: boolean;
	/** In the capture; and for cycles, that of the instructions that go with them. */
	index?: number;
	instructions?: number;
}

type ThreadKey = "comm" | "pid" | "tid" | "host" | "input";

/** One event in one thread. A key is absent if it was not recorded, or was too rare to keep. */
interface TrackData extends Partial<Record<ThreadKey, string | number>> {
	event: number;
	/** 0 for the base of a comparison, and otherwise 1. */
	side: number;
	/** If set, it has the accesses to this memory level again, with their weights as periods. */
	level?: string;
	/** Of each sample, or 0 if that varies. */
	period: number;
	/**
	 * Each has its number, or -1 for samples without a time, and then for each stack: how far its
	 * node is past the last one, its samples and, if that varies, its period.
	 */
	slices: number[][];
}

interface GraphData {
	isComparison: boolean;
	/** Shares of an event, or 0 where nothing was merged. */
	mergedBelow: { calls: number; functions: number; threads: number };
	/** Elapsed nanoseconds. Slice n begins at n times the step. */
	times?: { first: number; last: number; step: number };
	events: EventData[];
	/** Name, object, enum pd_label_kind, 1 if inlined, and how far back its function's first label is. */
	labels: [string, string, number, number, number][];
	/** For each: how far back its parent is, and its label. The first is the root. */
	nodes: number[];
	tracks: TrackData[];
	/**
	 * The stacks in which a function occurs only inside [rare calls]. For each: twice the event plus
	 * the side, the function's label, samples and period.
	 */
	cutCosts: number[];
}
