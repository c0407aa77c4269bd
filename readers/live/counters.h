/* The open events: each request, on each task, on each CPU, with one ring per CPU. */
#pragma once

#include "readers/live/cpus.h"
#include "readers/live/procfs.h"
#include "readers/live/requests.h"
#include "readers/live/ring.h"

/* It starts zeroed. */
struct pd_open_counters {
	PD_VECTOR(int) fds; /* the requests in their order, for one place after another */
	size_t per_place;
	PD_VECTOR(struct pd_ring) rings;
};

/* What to open. The capture has an event for each request, which gets the ids. */
struct pd_counter_plan {
	const struct pd_requests *requests;
	const struct pd_cpus *cpus;
	const struct pd_tasks *tasks; /* -1 stands for all */
	unsigned buffer_pages;
};

/* Passes over tasks that have ended and CPUs that have gone offline, unless none is left. */
bool pd_counters_open(struct pd_open_counters *counters, const struct pd_counter_plan *plan,
		      struct pd_capture *capture);
void pd_counters_switch(const struct pd_open_counters *counters, bool on);
/* How many records the descriptor at @index could not write to its full ring; 0 if unknown. */
u64 pd_counters_lost(const struct pd_open_counters *counters, const struct pd_requests *requests,
		     size_t index, struct pd_job *job);
void pd_counters_close(struct pd_open_counters *counters);
