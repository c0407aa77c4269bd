/* Gives each distinct frame its place in a capture's stacks. */
#pragma once

#include "format/model/sample.h"
#include "format/model/stacks.h"

/* All that tells frames apart, in one place and without padding. */
struct pd_frame_key {
	u64 ip, offset;
	u64 dso, name, file;
	u32 line;
	u16 cpumode;
	bool inlined, has_source;
};

/* It starts zeroed but for @stacks and @job. */
struct pd_numbering {
	struct pd_stacks *stacks;
	struct pd_job *job;
	PD_VECTOR(struct pd_frame_key) keys; /* by frame */
	struct pd_slots slots;
};

/* Finds or adds a copy, and returns its index; PD_NO_NODE after a failure. */
u32 pd_number_frame(struct pd_numbering *numbering, const struct pd_frame *frame);
/* Likewise sets one of @indices for each frame of @sample, or for its function, outermost first. */
bool pd_number_callchain(struct pd_numbering *numbering, const struct pd_sample *sample,
			 bool by_function, u32 *indices);
void pd_numbering_free(struct pd_numbering *numbering);

/* @frame without its address and line. */
static inline struct pd_frame pd_function_of(const struct pd_frame *frame)
{
	return (struct pd_frame){ .dso = frame->dso,
				  .symbol = frame->symbol,
				  .cpumode = frame->cpumode,
				  .inlined = frame->inlined };
}
