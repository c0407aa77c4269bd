/* Gives each distinct frame its place in a capture's stacks. */
#pragma once

#include "format/model/stacks.h"

/* It starts zeroed but for @stacks and @job. */
struct pd_numbering {
	struct pd_stacks *stacks;
	struct pd_job *job;
	struct pd_hash frames, functions; /* indices plus one */
};

/* These find or add a copy, and return its index; PD_NO_NODE after a failure. */
u32 pd_number_frame(struct pd_numbering *numbering, const struct pd_frame *frame);
u32 pd_number_function(struct pd_numbering *numbering, const struct pd_frame *frame);
void pd_numbering_free(struct pd_numbering *numbering);

/* @frame without its address and line. */
static inline struct pd_frame pd_function_of(const struct pd_frame *frame)
{
	return (struct pd_frame){ .dso = frame->dso,
				  .symbol = frame->symbol,
				  .cpumode = frame->cpumode,
				  .inlined = frame->inlined };
}
