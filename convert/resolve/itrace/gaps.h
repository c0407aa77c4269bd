/* Telling where a trace could not be followed, and why. */
#pragma once

#include "convert/resolve/itrace/step.h"

/* It starts zeroed but for @capture. */
struct pd_gap_log {
	struct pd_capture *capture;
	struct pd_hash by_dso; /* how often its code was missing */
};

void pd_log_gap(struct pd_gap_log *log, const struct pd_step *step);
/*
 * A warning for each cause, with what avoids it. If the capture @is_empty of samples, the chief one
 * also becomes the reason for that.
 */
void pd_warn_of_trace_gaps(const struct pd_gap_log *log, bool is_empty);
