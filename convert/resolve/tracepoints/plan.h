/* Where each field of a tracepoint lies in its raw bytes, worked out once from its format. */
#pragma once

#include "format/layout/tracing_data.h"
#include "format/model/capture.h"

#define PD_LONGEST_FORMAT 65536
#define PD_WORD_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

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
	/* The print format is parsed for the first sample that is printed. NULL if it cannot be. */
	const struct pd_trace_node *print_format;
	bool was_parsed;
};

/* Adds the fields to @plan and their names to @event, or warns of why it cannot. */
void pd_plan_tracepoint(struct pd_tracepoint_plan *plan, struct pd_event *event,
			struct pd_span format, unsigned long_size, struct pd_capture *capture);
/* False if the field lies outside the bytes that were recorded. */
bool pd_locate_tracepoint_field(const struct pd_tracepoint_field *field, struct pd_span raw,
				enum pd_order order, struct pd_span *bytes);

static inline bool pd_is_scalar_field(const struct pd_tracepoint_field *field)
{
	return field->kind != PD_TEXT && field->kind != PD_BYTES && !field->element_size;
}
