/* A sample's callchain and branch stack, as frames. */
#pragma once

#include "analyze/samples/locator.h"
#include "format/model/sample.h"

/* Holds the current sample's arrays. It starts zeroed but for @locator. */
struct pd_stacks {
	struct pd_locator *locator;
	PD_VECTOR(struct pd_frame) frames;
	PD_VECTOR(struct pd_branch) branches;
};

void pd_stacks_free(struct pd_stacks *stacks);
void pd_resolve_callchain(struct pd_stacks *stacks, const struct pd_thread *thread,
			  struct pd_sample *sample);
void pd_resolve_branches(struct pd_stacks *stacks, const struct pd_thread *thread,
			 struct pd_sample *sample);
