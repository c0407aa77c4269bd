/* The parts of a sample that are lists of named values: tracepoint fields and registers. */
#pragma once

#include "convert/resolve/tracepoints/tracepoints.h"
#include "format/model/sample.h"

/* Holds the current sample's values. It starts zeroed but for @capture. */
struct pd_dynamic_fields {
	struct pd_capture *capture;
	struct pd_value registers[2][64];
	struct pd_tracepoints tracepoints;
};

/* Fills in the names in @event->dynamic. */
bool pd_name_dynamic_fields(struct pd_dynamic_fields *dynamic, struct pd_event *event);
void pd_resolve_dynamic_fields(struct pd_dynamic_fields *dynamic, struct pd_sample *sample);
void pd_dynamic_fields_free(struct pd_dynamic_fields *dynamic);
