/* Numbers as bytes: of a fixed width, or in unsigned LEB128, the varint of Protocol Buffers. */
#pragma once

#include "format/base/cursor.h"
#include "format/base/job.h"

#define PD_LONGEST_VARINT 10

static inline bool pd_append_number(struct pd_buffer *bytes, size_t width, u64 number,
				    enum pd_order order, struct pd_job *job)
{
	u8 *room = pd_buffer_extend(bytes, width, job);

	if (room)
		pd_store(room, width, number, order);
	return room;
}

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
	u8 *out = pd_buffer_extend(bytes, PD_LONGEST_VARINT, job);

	if (!out)
		return;
	for (; number >= 0x80; number >>= 7)
		*out++ = (u8)(number | 0x80);
	*out++ = (u8)number;
	bytes->count = (size_t)(out - bytes->items);
}
