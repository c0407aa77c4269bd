/* The two wire types of protocol buffers that pprof uses. Failures are left in the error. */
#pragma once

#include "format/base/memory.h"

static inline void pd_proto_varint(struct pd_buffer *message, u64 number, struct pd_error *error)
{
	u8 bytes[10];
	size_t size = 0;

	for (; number >= 0x80; number >>= 7)
		bytes[size++] = (u8)(number | 0x80);
	bytes[size++] = (u8)number;
	pd_buffer_append(message, (struct pd_span){ bytes, size }, error);
}

/* Zero is every field's default, and is left out. */
static inline void pd_proto_number(struct pd_buffer *message, unsigned field, u64 number,
				   struct pd_error *error)
{
	if (!number)
		return;
	pd_proto_varint(message, field << 3, error);
	pd_proto_varint(message, number, error);
}

/* Moves @part, which is a string, a message or packed numbers, into @message. */
static inline void pd_proto_nest(struct pd_buffer *message, unsigned field, struct pd_buffer *part,
				 struct pd_error *error)
{
	pd_proto_varint(message, field << 3 | 2, error);
	pd_proto_varint(message, part->count, error);
	pd_buffer_append(message, pd_buffer_span(part), error);
	part->count = 0;
}
