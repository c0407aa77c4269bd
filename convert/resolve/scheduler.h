/*
 * When each thread ran, slept and waited for a CPU: from switch records or else the sched_switch
 * tracepoint, and from the tracepoints of wakeups.
 */
#pragma once

#include "convert/resolve/machine.h"
#include "convert/resolve/off_cpu.h"
#include "format/model/filter.h"

/* Any time may be PD_NO_TIME, for one that is not known. */
struct pd_scheduled_thread {
	struct pd_sample_id id; /* as last seen */
	const struct pd_name *comm;
	u64 since, left;     /* when it got its CPU, or else when it left one */
	u64 woken;	     /* first, since either of those */
	struct pd_wait wait; /* before its run */
	bool is_wanted, was_preempted, has_exited;
};

/* It starts zeroed but for the first three. */
struct pd_scheduler {
	struct pd_machine *machine;
	struct pd_filter *filter;
	struct pd_off_cpu *off_cpu;
	bool reports_switches, has_switch_records;
	bool runs_at_next_sample; /* there is nothing else to end a wait by */
	bool is_in_namespace;	  /* its tids are not those in tracepoints' fields */
	PD_VECTOR(struct pd_scheduled_thread) threads;
	struct pd_hash by_tid;	  /* indices plus one */
	struct pd_hash takeovers; /* by pid, when a later thread last called exec */
	/* The latest times: of anything, of what passed the filters, and of lost records. */
	u64 now, last_wanted, last_loss;
	size_t flushed;
	u64 arrivals, missed_arrivals;
	const struct pd_name *prev_pid, *prev_state, *next_pid, *pid; /* the tracepoints' fields */
};

/* Call before the first sample or switch record. */
void pd_scheduler_start(struct pd_scheduler *scheduler, bool reports_switches);
/* These add to @batch a switch for each thread that leaves its CPU, and a sample for each wait. */
void pd_scheduler_take_record(struct pd_scheduler *scheduler, const struct pd_record *record,
			      struct pd_batch *batch);
/* Takes those that the filters leave out too. @sample must not lie in @batch's samples. */
void pd_scheduler_take_sample(struct pd_scheduler *scheduler, const struct pd_sample *sample,
			      enum pd_scheduling_role role, bool is_wanted, struct pd_batch *batch);
/* For those that are still running or waiting. False if the batch filled up first. */
bool pd_scheduler_flush(struct pd_scheduler *scheduler, struct pd_batch *batch);
/* Warns of the waits that could not be timed. */
void pd_scheduler_finish(const struct pd_scheduler *scheduler);
void pd_scheduler_free(struct pd_scheduler *scheduler);
