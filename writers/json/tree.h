/*
 * Building JSON trees with json-c. Text is made valid UTF-8 on the way in. Running out of memory
 * sets the error, and a NULL parent is tolerated, so a caller checks once at the end.
 */
#pragma once

#include "format/layout/walk.h"
#include "format/model/value.h"
#include "writers/output.h"

#include <json-c/json_object.h>

/* Takes over @child and returns it, or NULL. In an array, @key is ignored. */
json_object *pd_json_add(json_object *parent, const char *key, json_object *child,
			 struct pd_job *job);
/* Leaves out what is absent. */
void pd_json_add_value(json_object *parent, const char *key, struct pd_value value,
		       struct pd_job *job);
void pd_json_add_text(json_object *parent, const char *key, const char *text, struct pd_job *job);

json_object *pd_json_add_object(json_object *parent, const char *key, struct pd_job *job);
#define pd_json_add_array(parent, key, job) pd_json_add(parent, key, json_object_new_array(), job)

static inline void pd_json_release(json_object **tree)
{
	json_object_put(*tree);
}
#define PD_AUTO_JSON PD_SCOPED(pd_json_release)

/* The text of @tree, which lasts as long as it does; empty after a failure. */
struct pd_span pd_json_text(json_object *tree, bool pretty, struct pd_job *job);
/* A pd_name_cache escape, whose context is the error: a JSON string, with its quotes. */
bool pd_json_escape(void *job, struct pd_span text, struct pd_buffer *escaped);

#define PD_JSON_SINK_DEPTH 8

/* The sink of a walk that adds its fields to an object, for reading rather than reading back. */
struct pd_json_sink {
	struct pd_walk_end end;
	struct pd_job *job;
	json_object *open[PD_JSON_SINK_DEPTH];
	size_t depth;
};

struct pd_json_sink pd_json_sink(json_object *object, struct pd_job *job);
