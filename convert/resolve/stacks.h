/* A sample's callchain and branch stack, as frames. */
#pragma once

#include "convert/resolve/unwind/unwinder.h"
#include "format/model/sample.h"
#include "readers/lines/lines.h"

/* Holds the current sample's arrays. */
struct pd_stack_resolver {
	struct pd_address_cache *addresses;
	struct pd_capture *capture;
	struct pd_unwinder unwinder;
	struct pd_lines lines;
	bool unwinds, with_inlines, with_lines;
	PD_VECTOR(struct pd_frame) frames;
	PD_VECTOR(struct pd_branch) branches;
};

void pd_stack_resolver_init(struct pd_stack_resolver *stacks, struct pd_address_cache *addresses,
			    struct pd_dsos *dsos);
void pd_stack_resolver_free(struct pd_stack_resolver *stacks);
/* Gives the sampled address its source line. */
void pd_resolve_source_line(struct pd_stack_resolver *stacks, struct pd_sample *sample);
/* @user_chain is what came in a record of its own, or NULL. */
void pd_resolve_callchain(struct pd_stack_resolver *stacks, const struct pd_thread *thread,
			  const struct pd_words *user_chain, struct pd_sample *sample);
void pd_resolve_branches(struct pd_stack_resolver *stacks, const struct pd_thread *thread,
			 struct pd_sample *sample);
/* Sums up in warnings what could not be found. */
void pd_stack_resolver_finish(struct pd_stack_resolver *stacks);
