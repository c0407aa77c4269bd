/* Cost by thread, stack and time, from which any selection of threads and times can be added up. */
#pragma once

#include "format/model/capture.h"

/* The ip of a frame that is no function, but the offset of a sample without a symbol. */
#define PD_OWN_ADDRESS 1

/* What tells threads apart. Each is named after its field. */
enum pd_thread_key {
	PD_KEY_COMM,
	PD_KEY_PID,
	PD_KEY_TID,
	PD_KEY_HOST, /* this and the next only with several inputs */
	PD_KEY_INPUT,
	PD_THREAD_KEYS,
};

/* One event in one thread. */
struct pd_activity_track {
	const struct pd_event *event;
	const struct pd_event *instructions; /* if @event is the cycles that they go with */
	/* If set, it has the accesses to this memory level again, with their weights as periods. */
	const struct pd_name *level;
	struct pd_value keys[PD_THREAD_KEYS]; /* absent if not recorded */
};

struct pd_cell {
	u32 track, stack;
	u64 time; /* elapsed, where its slice begins; or PD_NO_TIME */
	struct pd_cost cost;
};

typedef PD_VECTOR(struct pd_cell) pd_cells;

struct pd_activity {
	PD_VECTOR(struct pd_activity_track) tracks;
	pd_cells cells;	 /* in no order, and not yet merged */
	u64 width;	 /* of the narrowest slices that they allow: 1 or 2 times a power of ten */
	u64 first, last; /* elapsed times of samples; @first is PD_NO_TIME if none has one */
};

/* Leaves one cell for each track, slice of @width nanoseconds and stack, in that order. */
void pd_merge_cells(pd_cells *cells, u64 width);
