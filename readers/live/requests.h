/* The events that the user asked for, as attrs. */
#pragma once

#include "readers/live/live.h"

struct pd_request {
	struct pd_span name; /* as typed, without modifiers */
	struct pd_attr attr;
	size_t leader;	    /* its own index, if it is in no group */
	bool levels_chosen; /* by :u, :k or :h */
	bool is_read;	    /* :S, by the samples of its leader */
	bool most_precise;  /* :P, or as precise as can be had */
};

struct pd_requests {
	struct pd_request *items;
	size_t count, capacity;
};

/* Parses @options->events, and configures each by the other options. */
bool pd_make_requests(struct pd_requests *requests, const struct pd_live_options *options,
		      struct pd_capture *capture);

static inline bool pd_records_only_command(const struct pd_live_options *options)
{
	return !options->pids && !options->cpus && !options->all_cpus;
}
