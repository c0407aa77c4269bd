/* The sink of a walk that adds its fields to a JSON object, for reading rather than reading back.
 */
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
