/* Tracepoints without their text. Failures are left in the job. */
#pragma once

#include "convert/resolve/tracepoints/tracepoints.h"

/* Sets @redacted to @raw with zeros for all but its numbers, and where its arrays lie. */
void pd_redact_tracepoint(struct pd_buffer *redacted, struct pd_span raw,
			  const struct pd_tracepoint_plan *plan, enum pd_order order,
			  struct pd_job *job);
/*
 * Appends the formats of a tracing data feature, without what follows them: kernel symbols and
 * strings, and the name of every process that ran lately. False if it is not understood.
 */
bool pd_redact_tracing_data(struct pd_buffer *redacted, struct pd_span bytes, struct pd_job *job);
