/* Gives the steps of all streams in order, and decodes ahead on several threads. */
#pragma once

#include "convert/resolve/itrace/stream.h"
#include "format/base/crew.h"

/* It starts zeroed. */
struct pd_merger {
	struct pd_trace *trace;
	PD_VECTOR(struct pd_stream *) heap; /* those with steps left, by their next */
	size_t steps_ahead;		    /* in each stream */
	PD_VECTOR(struct pd_stream *) low;  /* those that are being filled */
	struct pd_crew crew;
};

/* Opens the streams of @trace. @jobs is the most threads for the whole job, or 0. */
bool pd_merger_start(struct pd_merger *merger, struct pd_trace *trace, unsigned jobs);
void pd_merger_free(struct pd_merger *merger);

static inline struct pd_step *pd_next_step(const struct pd_stream *stream)
{
	return &stream->steps.items[stream->next];
}

/* The stream whose step is next; NULL at the end. */
static inline struct pd_stream *pd_merger_top(const struct pd_merger *merger)
{
	return merger->heap.count ? merger->heap.items[0] : NULL;
}

/* Drops that step. */
void pd_merger_advance(struct pd_merger *merger);
