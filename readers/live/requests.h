/* The events that the user asked for, as attrs. */
#pragma once

#include "readers/live/live.h"

/* The flags of an attr that only a recorder sets. */
#define PD_ATTR_DISABLED PD_BIT(0)
#define PD_ATTR_MMAP PD_BIT(8)
#define PD_ATTR_COMM PD_BIT(9)
#define PD_ATTR_ENABLE_ON_EXEC PD_BIT(12)
#define PD_ATTR_TASK PD_BIT(13)
#define PD_ATTR_PRECISE_ONE PD_BIT(15)
#define PD_ATTR_MMAP_DATA PD_BIT(17)
#define PD_ATTR_MMAP2 PD_BIT(23)
#define PD_ATTR_COMM_EXEC PD_BIT(24)
#define PD_ATTR_BUILD_ID PD_BIT(34)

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
