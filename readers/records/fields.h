/* The source of a walk that is one object of a dump. It lets no key or element go unread. */
#pragma once

#include "format/layout/walk.h"
#include "format/model/capture.h"

#include <json-c/json_object.h>

#define PD_DUMP_SOURCE_DEPTH 8

/* An object or array that the walk is inside. */
struct pd_dump_level {
	json_object *json;
	const char *name;
	size_t taken;	  /* members or elements */
	size_t first_key; /* in the source's keys */
};

/* It starts zeroed but for @capture. */
struct pd_dump_source {
	struct pd_walk_end end;
	struct pd_capture *capture;
	u64 line;
	struct pd_dump_level levels[PD_DUMP_SOURCE_DEPTH];
	size_t depth;
	PD_VECTOR(const char *) keys; /* that were taken from the open objects */
};

/* A walk over @object, which must be finished by a pd_walk_end(). */
struct pd_walk pd_dump_source_start(struct pd_dump_source *source, json_object *object, u64 line);
/* Fails the job with "line N: 'FIELD' @fault", for a member of the innermost object. False. */
bool pd_dump_refuse(struct pd_dump_source *source, const char *name, const char *fault);
void pd_dump_source_free(struct pd_dump_source *source);
