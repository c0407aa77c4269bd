/* The event offcpu-time: a sample for each wait, with the stack that began it. */
#pragma once

#include "format/model/batch.h"
#include "format/model/scheduling.h"

struct pd_held_stack {
	struct pd_frame leaf;
	PD_VECTOR(struct pd_frame) frames;
	bool is_fresh; /* no wait has used it yet */
};

/* It starts zeroed but for the first three. */
struct pd_off_cpu {
	struct pd_capture *capture;
	/* Adds a sample that is complete but for its elapsed time, if it passes the filters. */
	void (*deliver)(void *context, const struct pd_sample *sample, struct pd_batch *batch);
	void *context;
	const struct pd_event *event; /* NULL unless it was asked for */
	PD_VECTOR(struct pd_held_stack) stacks;
	struct pd_hash by_tid; /* indices plus one */
	u64 waits, waits_without_stack;
};

/* Adds the event to the header, unless perf has recorded one. Fails if there are no switches. */
bool pd_off_cpu_add_event(struct pd_off_cpu *off_cpu);
/* @sample was taken as its thread left the CPU. */
void pd_off_cpu_hold_stack(struct pd_off_cpu *off_cpu, const struct pd_sample *sample);
/* @id has the time at which the wait ends. */
void pd_off_cpu_add(struct pd_off_cpu *off_cpu, struct pd_sample_id id, const struct pd_name *comm,
		    u64 length, struct pd_batch *batch);
void pd_off_cpu_finish(const struct pd_off_cpu *off_cpu);
void pd_off_cpu_free(struct pd_off_cpu *off_cpu);
