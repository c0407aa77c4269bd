/* The events that a decoded trace adds to its capture. */
#pragma once

#include "convert/resolve/itrace/spec.h"
#include "convert/resolve/itrace/trace.h"

struct pd_decoded_events {
	const struct pd_event *of[PD_DECODED_EVENTS]; /* NULL for those that are not wanted */
	bool branch_is_stack; /* a sample of "branches" also has itself as its branch stack */
};

/* @for_branches says that a report of branches is all that is wanted. */
bool pd_add_decoded_events(struct pd_decoded_events *events, const struct pd_trace *trace,
			   struct pd_itrace_spec *spec, bool for_branches);

/* The bit of enum pd_spe_event that an operation must have to count for @kind, or 0. */
u32 pd_spe_event_of(enum pd_decoded_event kind);
