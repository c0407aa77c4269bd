/* The fields that a comparison leaves out. */
#pragma once

#include "format/base/list.h"
#include "format/model/capture.h"

struct pd_ignored_field {
	struct pd_span typed, type, name; /* the type is empty for any */
	bool was_seen;
};

/* It starts zeroed, and ends with pd_free(fields.items). */
struct pd_ignored {
	PD_VECTOR(struct pd_ignored_field) fields;
	size_t unseen;
};

/* @list has names such as "time" or "mmap2.filename"; it may be NULL. */
bool pd_ignored_parse(struct pd_ignored *ignored, const char *list, struct pd_job *job);
bool pd_is_ignored(struct pd_ignored *ignored, const char *type, const char *name);
