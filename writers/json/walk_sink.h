/* A walk's sink that adds the fields to a JSON object. Unlike a dump, it cannot be read back. */
#pragma once

#include "format/layout/walk.h"
#include "writers/json/emitter.h"

struct pd_json_sink {
	struct pd_walk_end end;
	struct pd_json *json;
	bool skips_containers;
	unsigned skipped_depth;
};

struct pd_json_sink pd_json_sink(struct pd_json *json, bool skips_containers);
