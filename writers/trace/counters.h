/* The running total of each event in each process, as a counter track. */
#pragma once

#include "writers/trace/timeline.h"

struct pd_running_total {
	const struct pd_event *event;
	s32 pid;
	u64 time, total;
};

/* It starts zeroed but for @timeline. */
struct pd_counter_tracks {
	struct pd_timeline *timeline;
	PD_VECTOR(struct pd_running_total) list;
	struct pd_hash by_owner; /* indices plus one, by pid and event */
};

bool pd_counter_tracks_add(struct pd_counter_tracks *totals, const struct pd_sample *sample);
void pd_counter_tracks_finish(struct pd_counter_tracks *totals);
void pd_counter_tracks_free(struct pd_counter_tracks *totals);
