/* The parts of a sample that are lists of named values: tracepoint fields and registers. */
#pragma once

#include "analyze/tracepoints/tracepoints.h"
#include "format/model/sample.h"

/* Holds the current sample's values. It starts zeroed but for @capture. */
struct pd_members {
	struct pd_capture *capture;
	struct pd_value registers[2][64];
	struct pd_tracepoints tracepoints;
};

/* Fills in the names in @event->members. */
bool pd_name_members(struct pd_members *members, struct pd_event *event);
void pd_resolve_members(struct pd_members *members, struct pd_sample *sample);
void pd_members_free(struct pd_members *members);
