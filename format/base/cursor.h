/*
 * File bytes are read through a cursor, which knows their end and their order. Reading past the
 * end gives zeros and sets @overrun, so a decoder checks once, when it has finished.
 */
#pragma once

#include "format/base/types.h"

#include <endian.h>

static inline u16 pd_load_u16(const u8 *bytes, enum pd_order order)
{
	u16 word;

	memcpy(&word, bytes, sizeof(word));
	return order == PD_BIG ? be16toh(word) : le16toh(word);
}

static inline u32 pd_load_u32(const u8 *bytes, enum pd_order order)
{
	u32 word;

	memcpy(&word, bytes, sizeof(word));
	return order == PD_BIG ? be32toh(word) : le32toh(word);
}

static inline u64 pd_load_u64(const u8 *bytes, enum pd_order order)
{
	u64 word;

	memcpy(&word, bytes, sizeof(word));
	return order == PD_BIG ? be64toh(word) : le64toh(word);
}

/* @width is 1, 2, 4 or 8. */
static inline u64 pd_load(const u8 *bytes, size_t width, enum pd_order order)
{
	return width == 8   ? pd_load_u64(bytes, order)
	       : width == 4 ? pd_load_u32(bytes, order)
	       : width == 2 ? pd_load_u16(bytes, order)
			    : *bytes;
}

static inline void pd_store(u8 *bytes, size_t width, u64 value, enum pd_order order)
{
	u64 word = order == PD_BIG ? htobe64(value << (64 - 8 * width)) : htole64(value);

	memcpy(bytes, &word, width);
}

static inline s64 pd_sign_extend(u64 value, size_t width)
{
	u64 sign = PD_BIT((8 * width - 1) % 64);

	return (s64)((value ^ sign) - sign);
}

struct pd_cursor {
	const u8 *next, *end;
	enum pd_order order;
	bool overrun;
};

static inline struct pd_cursor pd_cursor_over(struct pd_span bytes, enum pd_order order)
{
	const u8 *start = bytes.data ? bytes.data : (const u8 *)"";

	return (struct pd_cursor){ start, start + bytes.size, order, false };
}

static inline size_t pd_cursor_left(const struct pd_cursor *cursor)
{
	return (size_t)(cursor->end - cursor->next);
}

static inline struct pd_span pd_cursor_rest(const struct pd_cursor *cursor)
{
	return (struct pd_span){ cursor->next, pd_cursor_left(cursor) };
}

/* @count items of @size bytes; empty after an overrun. */
static inline struct pd_span pd_take_array(struct pd_cursor *cursor, u64 count, size_t size)
{
	struct pd_span taken = { cursor->next, 0 };

	if (count > pd_cursor_left(cursor) / size) {
		cursor->overrun = true;
		cursor->next = cursor->end;
		return taken;
	}
	taken.size = (size_t)count * size;
	cursor->next += taken.size;
	return taken;
}

static inline struct pd_span pd_take_bytes(struct pd_cursor *cursor, u64 size)
{
	return pd_take_array(cursor, size, 1);
}

static inline u64 pd_take(struct pd_cursor *cursor, size_t width)
{
	struct pd_span bytes = pd_take_bytes(cursor, width);

	return bytes.size ? pd_load(bytes.data, width, cursor->order) : 0;
}

static inline u64 pd_take_u64(struct pd_cursor *cursor)
{
	return pd_take(cursor, sizeof(u64));
}

static inline u32 pd_take_u32(struct pd_cursor *cursor)
{
	return (u32)pd_take(cursor, sizeof(u32));
}

/* Takes a text and its NUL, and returns the text. */
static inline struct pd_span pd_take_text(struct pd_cursor *cursor)
{
	struct pd_span text = pd_span_before_nul(pd_cursor_rest(cursor));

	pd_take_bytes(cursor, text.size + 1);
	return text;
}

/* An array of 64-bit words, still in the file's order. */
struct pd_words {
	const u8 *bytes;
	size_t count;
	enum pd_order order;
};

static inline struct pd_words pd_take_words(struct pd_cursor *cursor, u64 count)
{
	struct pd_span bytes = pd_take_array(cursor, count, sizeof(u64));

	return (struct pd_words){ bytes.data, bytes.size / sizeof(u64), cursor->order };
}

static inline u64 pd_word(struct pd_words words, size_t index)
{
	return pd_load_u64(words.bytes + index * sizeof(u64), words.order);
}
