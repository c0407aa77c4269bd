/*
 * With --itrace, a trace's samples are written as records. Their events differ from the capture's
 * in layout, so every event gets PERF_SAMPLE_IDENTIFIER, by which any perf tells them apart.
 */
#pragma once

#include "convert/rewrite/form.h"

/* The id in the records that are made or extended for @event, which is the capture's. */
u64 pd_identifier_of(struct pd_normal_form *form, const struct pd_event *event);
/* Puts that into @record if its event has none. The body is then in @body. */
bool pd_add_identifier(struct pd_normal_form *form, struct pd_record *record,
		       const struct pd_event *event, struct pd_buffer *body);
/* Makes @record, without its event. It is little-endian, and its body is in @body. */
bool pd_encode_decoded_sample(struct pd_normal_form *form, const struct pd_sample *sample,
			      struct pd_record *record, struct pd_buffer *body);
