/* The sink of a walk that writes JSON from which every byte can be had back. */
#pragma once

#include "format/layout/walk.h"
#include "writers/json/emitter.h"

struct pd_dump_sink {
	struct pd_walk_end end;
	struct pd_json json; /* for the owner to free */
};

void pd_dump_sink_init(struct pd_dump_sink *dump, struct pd_output *output);
