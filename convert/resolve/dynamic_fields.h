/* The parts of a sample that are lists of named values: tracepoint fields and registers. */
#pragma once

#include "convert/resolve/resolving.h"
#include "convert/resolve/tracepoints/tracepoints.h"
#include "format/model/sample.h"

/* It starts zeroed but for @capture. */
struct pd_dynamic_fields {
	struct pd_capture *capture;

	struct pd_tracepoints tracepoints;
};

/* Fills in the names in @event->dynamic_names. */
bool pd_name_dynamic_fields(struct pd_dynamic_fields *dynamic, struct pd_event *event);
void pd_resolve_dynamic_fields(struct pd_dynamic_fields *dynamic, const struct pd_resolving *work,
			       struct pd_sample_details *details);
void pd_dynamic_fields_free(struct pd_dynamic_fields *dynamic);
