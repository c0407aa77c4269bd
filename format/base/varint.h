/* Unsigned LEB128, which is also the varint of Protocol Buffers. */
#pragma once

#include "format/base/cursor.h"
#include "format/base/job.h"

static inline u64 pd_take_varint(struct pd_cursor *cursor)
{
	u64 number = 0;

	for (unsigned shift = 0; shift < 64; shift += 7) {
		u64 byte = pd_take(cursor, 1);

		number |= (byte & 0x7f) << shift;
		if (byte < 0x80)
			return number;
	}
	cursor->overrun = true;
	return 0;
}

static inline void pd_append_varint(struct pd_buffer *bytes, u64 number, struct pd_job *job)
{
	u8 groups[10];
	size_t size = 0;

	for (; number >= 0x80; number >>= 7)
		groups[size++] = (u8)(number | 0x80);
	groups[size++] = (u8)number;
	pd_buffer_append(bytes, (struct pd_span){ groups, size }, job);
}
