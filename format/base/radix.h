/* A stable sort of small items by their leading u64. It beats qsort where few bytes differ. */
#pragma once

#include "format/base/types.h"

static inline u64 pd_leading_word(const void *item)
{
	u64 word;

	memcpy(&word, item, sizeof(word));
	return word;
}

/* One pass: it keeps the order of items with the same byte at @shift. */
static PD_ALWAYS_INLINE void pd_distribute(const u8 *from, u8 *to, size_t count, size_t size,
					   unsigned shift)
{
	size_t next[UINT8_MAX + 2] = { 0 };

	for (size_t i = 0; i < count; i++)
		next[(u8)(pd_leading_word(from + i * size) >> shift) + 1]++;
	for (size_t byte = 1; byte <= UINT8_MAX; byte++)
		next[byte] += next[byte - 1];
	for (size_t i = 0; i < count; i++)
		memcpy(to + next[(u8)(pd_leading_word(from + i * size) >> shift)]++ * size,
		       from + i * size, size);
}

/* @spare has room for as many items. */
static PD_ALWAYS_INLINE void pd_radix_sort(void *items, void *spare, size_t count, size_t size)
{
	u64 differing = 0;

	for (size_t i = 1; i < count; i++)
		differing |= pd_leading_word(items) ^ pd_leading_word((u8 *)items + i * size);
	for (unsigned shift = 0; shift < 64; shift += 8) {
		if (!(u8)(differing >> shift))
			continue;
		pd_distribute(items, spare, count, size, shift);
		memcpy(items, spare, count * size);
	}
}
