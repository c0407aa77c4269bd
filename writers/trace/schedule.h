/* Context switches as slices: when each thread ran, and what ran on each CPU. */
#pragma once

#include "writers/trace/timeline.h"

/* It starts zeroed but for @timeline. */
struct pd_schedule {
	struct pd_timeline *timeline;
	PD_VECTOR(struct pd_switch) arrivals; /* each thread's last; is_out once it has left */
	struct pd_hash arrivals_by_tid;	      /* indices plus one */
	u64 last_time;
};

bool pd_schedule_switch(struct pd_schedule *schedule, const struct pd_switch *change);
/* For a run that no switch ends: how long it lasts, and its name after an exec. */
void pd_schedule_sample(struct pd_schedule *schedule, const struct pd_sample *sample);
/* Ends the slices of the threads that are still running. */
bool pd_schedule_finish(struct pd_schedule *schedule);
void pd_schedule_free(struct pd_schedule *schedule);
