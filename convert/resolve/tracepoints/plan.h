/* Where each field of a tracepoint lies in its raw bytes, worked out once from its format. */
#pragma once

#include "format/layout/tracing_data.h"
#include "format/model/capture.h"

enum pd_field_place {
	PD_IN_PLACE,
	PD_TO_THE_END, /* an array of no stated length */
	/* A word in its place has the length, and the offset from the start or from that word. */
	PD_LOCATED,
	PD_LOCATED_RELATIVE,
};

struct pd_tracepoint_field {
	u32 offset, size;
	enum pd_field_place place;
	enum pd_value_kind kind; /* of the field, or of each element of a list */
	u8 element_size;	 /* 0 unless it is a list */
};

struct pd_tracepoint_plan {
	PD_VECTOR(struct pd_tracepoint_field) fields;
};

/* Adds the fields to @plan and their names to @event, or warns of why it cannot. */
void pd_plan_tracepoint(struct pd_tracepoint_plan *plan, struct pd_event *event,
			struct pd_span format, unsigned long_size, struct pd_capture *capture);
