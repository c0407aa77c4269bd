/* Which JIT code lay at an address at a given time. Runtimes move code, and reuse its memory. */
#pragma once

#include "format/base/job.h"

/* The offset of a placement that only takes away what was there. */
#define PD_NO_CODE UINT64_MAX

/* From @time on, the @size bytes at @start are the code at @offset. */
struct pd_placement {
	u64 time, start, offset;
	u32 size;
	u32 rank : 31; /* in the order of adding */
	u32 was_found : 1;
};

/* It starts zeroed. Add the placements, seal it, then look up with times that never go back. */
struct pd_code_history {
	PD_VECTOR(struct pd_placement) placements; /* by time, once sealed */
	size_t done;				   /* how many of them have happened */
	/* Their starts and ends, which cut the addresses into slices. */
	PD_VECTOR(u64) bounds;
	u8 *is_reused; /* by slice: whether several placements cover it */
	u32 *claims;   /* a segment tree over the slices; the highest above a slice holds it */
	/* The times are not on the samples' clock, so code also counts before its time. */
	bool is_approximate;
};

struct pd_code_at {
	const struct pd_placement *placement; /* or NULL */
	bool is_reused;
	bool may_change; /* a later time may give another answer */
};

bool pd_history_add(struct pd_code_history *history, struct pd_placement placement,
		    struct pd_job *job);
bool pd_history_seal(struct pd_code_history *history, struct pd_job *job);
struct pd_code_at pd_history_find(struct pd_code_history *history, u64 address, u64 time);
void pd_history_free(struct pd_code_history *history);
