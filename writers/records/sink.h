/* The sink of a walk that writes JSON from which every byte can be had back. */
#pragma once

#include "format/layout/walk.h"
#include "writers/output.h"

#define PD_DUMP_SINK_DEPTH 8

struct pd_dump_sink {
	struct pd_walk_end end;
	struct pd_output *output;
	char closers[PD_DUMP_SINK_DEPTH];
	size_t depth;
	bool needs_comma;
	struct pd_buffer escaped; /* for the owner to free */
};

/* Each outermost group is a line. */
struct pd_dump_sink pd_dump_sink(struct pd_output *output);
