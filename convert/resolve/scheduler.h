/* When each thread was on a CPU, from switch records or else from the sched_switch tracepoint. */
#pragma once

#include "convert/resolve/machine.h"
#include "format/model/batch.h"
#include "format/model/filter.h"

/* A thread getting or leaving a CPU. */
struct pd_transition {
	struct pd_switch change;
	bool is_out;
	bool is_wanted; /* it passes the filters */
};

/* It starts zeroed but for the first two. */
struct pd_scheduler {
	struct pd_machine *machine;
	struct pd_filter *filter;
	PD_VECTOR(struct pd_transition) arrivals; /* each thread's last; is_out once it has left */
	struct pd_hash arrivals_by_tid;		  /* indices plus one */
	u64 last_time;
	bool has_switch_records;
	const struct pd_name *next_pid, *prev_state; /* the tracepoint's fields */
};

/* Call before the first sample. */
void pd_scheduler_start(struct pd_scheduler *scheduler);
/* These add a switch to @batch for each thread that they show leaving its CPU. */
void pd_scheduler_take_record(struct pd_scheduler *scheduler, const struct pd_record *record,
			      struct pd_batch *batch);
void pd_scheduler_take_sample(struct pd_scheduler *scheduler, const struct pd_sample *sample,
			      struct pd_batch *batch);
/* For those that are still running. False if the batch filled up first. */
bool pd_scheduler_flush(struct pd_scheduler *scheduler, struct pd_batch *batch);
void pd_scheduler_free(struct pd_scheduler *scheduler);
