/* The two wire types of protocol buffers that pprof uses. Failures are left in the error. */
#pragma once

#include "format/base/varint.h"

/* Zero is every field's default, and is left out. */
static inline void pd_proto_number(struct pd_buffer *message, unsigned field, u64 number,
				   struct pd_error *error)
{
	if (!number)
		return;
	pd_append_varint(message, field << 3, error);
	pd_append_varint(message, number, error);
}

/* Moves @part, which is a string, a message or packed numbers, into @message. */
static inline void pd_proto_nest(struct pd_buffer *message, unsigned field, struct pd_buffer *part,
				 struct pd_error *error)
{
	pd_append_varint(message, field << 3 | 2, error);
	pd_append_varint(message, part->count, error);
	pd_buffer_append(message, pd_buffer_span(part), error);
	part->count = 0;
}
