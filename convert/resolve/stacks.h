/* A sample's callchain and branch stack, as frames. */
#pragma once

#include "convert/resolve/unwind/unwinder.h"
#include "format/model/batch.h"
#include "readers/lines/lines.h"

/* A sample while it is being resolved. */
struct pd_resolving {
	const struct pd_raw_sample *raw;
	const struct pd_words *user_chain; /* NULL unless it came in a record of its own */
	const struct pd_thread *thread;
	struct pd_sample *sample;
	struct pd_batch *batch; /* which takes all that the sample will point at */
};

struct pd_stack_resolver {
	struct pd_address_cache *addresses;
	struct pd_capture *capture;
	struct pd_dsos *dsos;
	struct pd_unwinder unwinder;
	struct pd_lines lines;
	bool unwinds, with_inlines, with_lines;
	size_t dsos_tried;  /* for their architecture */
	u64 doubtful_links; /* stacks whose link register may or may not be a caller */
	PD_VECTOR(struct pd_frame) frames; /* of the current sample, until they are counted */
};

void pd_stack_resolver_init(struct pd_stack_resolver *stacks, struct pd_address_cache *addresses,
			    struct pd_dsos *dsos);
void pd_stack_resolver_free(struct pd_stack_resolver *stacks);
void pd_resolve_source_line(struct pd_stack_resolver *stacks, struct pd_frame *frame);
void pd_resolve_callchain(struct pd_stack_resolver *stacks, const struct pd_resolving *work);
/* @parts is of enum pd_sample_part. */
void pd_resolve_branches(struct pd_stack_resolver *stacks, const struct pd_resolving *work,
			 unsigned parts, struct pd_sample_details *details);
/* Sums up in warnings what could not be found. */
void pd_stack_resolver_finish(struct pd_stack_resolver *stacks);
