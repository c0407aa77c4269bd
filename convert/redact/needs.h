/* What the samples that passed the filters need. Nothing else about a process is kept. */
#pragma once

#include "format/model/consumer.h"

enum pd_need {
	PD_NEEDS_PROCESS,  /* by pid */
	PD_NEEDS_ANCESTOR, /* by pid: a process inherits its maps and its name */
	PD_NEEDS_COMM,	   /* by name id */
	PD_NEEDS_FILE,	   /* by the id of its path */
	PD_PARENT_OF,	   /* no need, but the way to an ancestor */
};

/* Add its consumer to the pipeline; the answers are whole once that has finished. */
struct pd_needs {
	struct pd_consumer consumer;
	struct pd_capture *capture;
	bool is_selective; /* or else everything is needed, as without a filter */
	bool has_threads;
	struct pd_hash found; /* by key and enum pd_need */
};

void pd_needs_init(struct pd_needs *needs, struct pd_capture *capture);
void pd_needs_free(struct pd_needs *needs);

static inline bool pd_needs(const struct pd_needs *needs, enum pd_need need, u32 key)
{
	return !needs->is_selective || pd_hash_find(&needs->found, key, need);
}
