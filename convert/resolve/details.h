/* The details of a sample: its memory access, branches, registers, tracepoint fields and so on. */
#pragma once

#include "convert/resolve/stacks.h"
#include "convert/resolve/tracepoints/tracepoints.h"

/* The sample_type bits that a sample has details for. */
#define PD_SAMPLE_DETAILS                                                                          \
	(PD_SAMPLE_KNOWN &                                                                         \
	 ~(PD_SAMPLE_ID_FIELDS | PD_SAMPLE_IP | PD_SAMPLE_PERIOD | PD_SAMPLE_CALLCHAIN))

/* It starts zeroed but for the first three. */
struct pd_detail_resolver {
	struct pd_capture *capture;
	struct pd_stack_resolver *stacks;
	enum pd_data_src_layout data_src_layout;
	struct pd_tracepoints tracepoints;
	struct pd_hash accesses; /* struct pd_memory_access, by the value as recorded */
};

/* Fills in @event->dynamic_names. Call it for each event in turn. */
bool pd_name_dynamic_fields(struct pd_detail_resolver *resolver, struct pd_event *event);
/* Gives the sample its details, with those of @parts that it has. */
void pd_resolve_details(struct pd_detail_resolver *resolver, const struct pd_resolving *work,
			unsigned parts);
void pd_detail_resolver_free(struct pd_detail_resolver *resolver);
