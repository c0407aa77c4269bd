#include "writers/parquet/encodings.h"

#include "format/base/varint.h"
#include "writers/parquet/thrift.h"

#define BLOCK 128
#define MINIBLOCKS 4
#define MINIBLOCK (BLOCK / MINIBLOCKS)

static unsigned width_of(u64 largest)
{
	return largest ? 64 - (unsigned)__builtin_clzll(largest) : 0;
}

/* @width bits of each, at most 56, from the lowest bit up; then zeros up to a multiple of eight. */
static void pack(struct pd_buffer *page, const u64 *numbers, size_t count, unsigned width,
		 struct pd_job *job)
{
	size_t start = page->count, size = (count + 7) / 8 * width;
	u64 pending = 0;
	unsigned pending_bits = 0;

	if (!pd_buffer_append_zeros(page, size + sizeof(u64), job))
		return;
	u8 *out = page->items + start;

	for (size_t i = 0; !(width % 8) && i < count; i++)
		pd_store(out + i * (width / 8), sizeof(u64), numbers[i], PD_LITTLE);
	for (size_t i = 0; width % 8 && i < count; i++) {
		pending |= numbers[i] << pending_bits;
		pending_bits += width;
		pd_store(out, sizeof(u64), pending, PD_LITTLE);
		out += pending_bits / 8;
		pending >>= pending_bits & ~7U;
		pending_bits %= 8;
	}
	page->count = start + size;
}

void pd_levels_start_run(struct pd_levels *levels, u32 level, struct pd_job *job)
{
	u8 *run;

	if (levels->length >= 64) {
		pd_append_varint(&levels->runs, (u64)levels->length << 1, job);
		pd_append_number(&levels->runs, 1, levels->level, PD_LITTLE, job);
	} else if (levels->length && (run = pd_buffer_extend(&levels->runs, 2, job))) {
		run[0] = (u8)(levels->length << 1);
		run[1] = (u8)levels->level;
	}
	levels->level = level;
	levels->length = 0;
}

void pd_encode_levels(struct pd_buffer *page, struct pd_levels *levels, struct pd_job *job)
{
	pd_levels_start_run(levels, levels->level, job);
	pd_encode_bytes(page, pd_buffer_span(&levels->runs), job);
	levels->runs.count = 0;
}

void pd_encode_bytes(struct pd_buffer *page, struct pd_span bytes, struct pd_job *job)
{
	pd_append_number(page, sizeof(u32), bytes.size, PD_LITTLE, job);
	pd_buffer_append(page, bytes, job);
}

void pd_encode_words(struct pd_buffer *page, const u64 *words, size_t count, struct pd_job *job)
{
	u8 *out = pd_buffer_extend(page, count * sizeof(u64), job);

	for (size_t i = 0; out && i < count; i++)
		pd_store(out + i * sizeof(u64), sizeof(u64), words[i], PD_LITTLE);
}

void pd_encode_booleans(struct pd_buffer *page, const struct pd_numbers *booleans,
			struct pd_job *job)
{
	pack(page, booleans->items, booleans->count, 1, job);
}

/* The @count differences that follow @numbers[0]: the least, and then what each has beyond it. */
static void encode_block(struct pd_buffer *page, const u64 *numbers, size_t count,
			 struct pd_job *job)
{
	u64 excess[BLOCK] = { 0 }, bits[MINIBLOCKS] = { 0 };
	s64 least = INT64_MAX;

	for (size_t i = 0; i < count; i++)
		least = PD_MIN(least, (s64)(numbers[i + 1] - numbers[i]));
	for (size_t i = 0; i < count; i++) {
		excess[i] = numbers[i + 1] - numbers[i] - (u64)least;
		bits[i / MINIBLOCK] |= excess[i];
	}
	pd_append_varint(page, pd_zigzag((u64)least), job);
	for (size_t i = 0; i < MINIBLOCKS; i++)
		pd_append_number(page, 1, width_of(bits[i]), PD_LITTLE, job);
	for (size_t i = 0; i < MINIBLOCKS; i++)
		pack(page, excess + i * MINIBLOCK, MINIBLOCK, width_of(bits[i]), job);
}

void pd_encode_deltas(struct pd_buffer *page, const struct pd_numbers *numbers, struct pd_job *job)
{
	pd_append_varint(page, BLOCK, job);
	pd_append_varint(page, MINIBLOCKS, job);
	pd_append_varint(page, numbers->count, job);
	pd_append_varint(page, pd_zigzag(numbers->items[0]), job);
	for (size_t at = 0; at + 1 < numbers->count; at += BLOCK)
		encode_block(page, numbers->items + at, PD_MIN(BLOCK, numbers->count - at - 1),
			     job);
}

void pd_encode_indices(struct pd_buffer *page, const struct pd_numbers *indices,
		       size_t dictionary_size, struct pd_job *job)
{
	unsigned width = PD_MAX(width_of(dictionary_size - 1), 1);

	/* zstd finds repeats, such as whole stacks, only where indices do not straddle bytes. */
	width = width > 2 ? (unsigned)pd_round_up(width, 8) : width;
	pd_append_number(page, 1, width, PD_LITTLE, job);
	if (dictionary_size == 1) {
		pd_append_varint(page, indices->count << 1, job);
		pd_append_number(page, 1, 0, PD_LITTLE, job);
		return;
	}
	pd_append_varint(page, (indices->count + 7) / 8 << 1 | 1, job);
	pack(page, indices->items, indices->count, width, job);
}
