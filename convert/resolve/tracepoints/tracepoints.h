/* A tracepoint sample's raw bytes, as typed values and as text. */
#pragma once

#include "convert/resolve/stacks.h"
#include "convert/resolve/tracepoints/printer.h"
#include "format/model/batch.h"

/* It starts zeroed. */
struct pd_tracepoints {
	PD_VECTOR(struct pd_tracepoint_plan) plans; /* by event */
	struct pd_hash formats;			    /* their texts, by id */
	struct pd_hash first_events;		    /* the first event with each format, by id */
	struct pd_hash strings;			    /* the kernel's, by address */
	struct pd_buffer text;
	enum pd_order order;
	unsigned long_size;
	bool has_warned;
};

/* Fills in the names of its fields, if it is a tracepoint. Call it for each event in turn. */
bool pd_tracepoints_add_event(struct pd_tracepoints *tracepoints, struct pd_event *event,
			      struct pd_capture *capture);
/* NULL if the event has no fields. The values are in @batch, and point into @raw. */
const struct pd_value *pd_tracepoints_decode(struct pd_tracepoints *tracepoints,
					     const struct pd_event *event, struct pd_span raw,
					     struct pd_batch *batch, struct pd_capture *capture);
/* Gives a sample that was decoded its text, by the event's print format. */
void pd_tracepoints_print(struct pd_tracepoints *tracepoints, const struct pd_resolving *work,
			  struct pd_address_cache *addresses, struct pd_sample_details *details);
void pd_tracepoints_free(struct pd_tracepoints *tracepoints);
