#include "convert/redact/tracing.h"

/* The sizes of the three parts that follow the formats. */
#define EMPTY_ENDING (2 * sizeof(u32) + sizeof(u64))

/* An array of single bytes is as likely to be text or memory as an array of char. */
static bool holds_numbers(const struct pd_tracepoint_field *field)
{
	return field->kind != PD_TEXT && field->kind != PD_BYTES && field->element_size != 1;
}

void pd_redact_tracepoint(struct pd_buffer *redacted, struct pd_span raw,
			  const struct pd_tracepoint_plan *plan, enum pd_order order,
			  struct pd_job *job)
{
	struct pd_span bytes;

	redacted->count = 0;
	if (!pd_buffer_append_zeros(redacted, raw.size, job))
		return;
	pd_for_each(field, &plan->fields) {
		if (!pd_locate_tracepoint_field(field, raw, order, &bytes))
			continue;
		if (field->place == PD_LOCATED || field->place == PD_LOCATED_RELATIVE)
			memcpy(redacted->items + field->offset, raw.data + field->offset,
			       field->size);
		if (holds_numbers(field))
			memcpy(redacted->items + (bytes.data - raw.data), bytes.data, bytes.size);
	}
}

bool pd_redact_tracing_data(struct pd_buffer *redacted, struct pd_span bytes, struct pd_job *job)
{
	struct pd_tracing_data data;
	struct pd_tracepoint_format format;

	if (!pd_tracing_data_open(&data, bytes))
		return false;
	while (pd_tracing_data_next(&data, &format))
		;
	bytes.size -= pd_cursor_left(&data.cursor);
	return !data.cursor.overrun && pd_buffer_append(redacted, bytes, job) &&
	       pd_buffer_append_zeros(redacted, EMPTY_ENDING + (-bytes.size % 8), job);
}
