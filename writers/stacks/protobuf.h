/* The two wire types of protocol buffers that pprof uses. Failures are left in the job. */
#pragma once

#include "format/base/varint.h"

/* Zero is every field's default, and is left out. */
static inline void pd_proto_number(struct pd_buffer *message, unsigned field, u64 number,
				   struct pd_job *job)
{
	if (!number)
		return;
	pd_append_varint(message, field << 3, job);
	pd_append_varint(message, number, job);
}

/* Moves @part, which is a string, a message or packed numbers, into @message. */
static inline void pd_proto_nest(struct pd_buffer *message, unsigned field, struct pd_buffer *part,
				 struct pd_job *job)
{
	pd_append_varint(message, field << 3 | 2, job);
	pd_append_varint(message, part->count, job);
	pd_buffer_append(message, pd_buffer_span(part), job);
	part->count = 0;
}
