#include "analyze/report/blocks.h"

#include <inttypes.h>

/* Padding after a function may not decode, but is shorter than this. */
#define LONGEST_INSTRUCTION 15

static const struct pd_listing *listing_of(struct pd_blocks *blocks, const struct pd_frame *frame)
{
	struct pd_job *job = blocks->dsos->capture->job;
	struct pd_listing *listing = pd_hash_get(&blocks->listings, (uintptr_t)frame->symbol, 0);

	if (listing)
		return listing;
	struct pd_span sizes = pd_dsos_instruction_sizes(blocks->dsos, frame);
	u32 offset = 0;

	listing =
		pd_arena_alloc(&blocks->storage, sizeof(*listing) + sizes.size * sizeof(u32), job);
	if (!listing || pd_failed(job))
		return NULL;
	for (; listing->count < sizes.size; offset += sizes.data[listing->count++])
		listing->offsets[listing->count] = offset;
	listing->id = (u32)blocks->listings.count;
	listing->is_whole = (u64)offset + LONGEST_INSTRUCTION > frame->symbol->size;
	return pd_hash_put(&blocks->listings, (uintptr_t)frame->symbol, 0, listing, job) ? listing
											 : NULL;
}

static int compare_offsets(const void *first, const void *second)
{
	return PD_COMPARE(*(const u32 *)first, *(const u32 *)second);
}

static const u32 *instruction_at(const struct pd_listing *listing, u32 offset)
{
	return bsearch(&offset, listing->offsets, listing->count, sizeof(offset), compare_offsets);
}

static struct pd_block *new_block(struct pd_blocks *blocks, const struct pd_frame *start,
				  const struct pd_frame *end)
{
	struct pd_capture *capture = blocks->dsos->capture;
	const struct pd_listing *listing = listing_of(blocks, start);
	struct pd_block *block = pd_arena_new(&blocks->storage, struct pd_block, capture->job);

	if (!listing || !block)
		return NULL;
	const u32 *first = instruction_at(listing, start->symbol_offset);
	const u32 *last = instruction_at(listing, end->symbol_offset);

	block->listing = listing;
	if (!first || !last)
		return block;
	block->first = (u32)(first - listing->offsets);
	block->count = (u32)(last - first) + 1;
	block->start = start->symbol->start + *first;
	block->end = start->symbol->start + *last;
	block->name = pd_intern_format(capture->job, "%s+0x%" PRIx32 "..0x%" PRIx32,
				       start->symbol->name->text, *first, *last);
	return block->name ? block : NULL;
}

const struct pd_block *pd_blocks_find(struct pd_blocks *blocks, const struct pd_frame *start,
				      const struct pd_frame *end)
{
	struct pd_hash_entry *entry = pd_hash_add(
		&blocks->by_ends, (uintptr_t)start->symbol,
		(u64)start->symbol_offset << 32 | end->symbol_offset, blocks->dsos->capture->job);

	if (entry && !entry->pointer)
		entry->pointer = new_block(blocks, start, end);
	return entry ? entry->pointer : NULL;
}

void pd_blocks_free(struct pd_blocks *blocks)
{
	pd_hash_free(&blocks->listings);
	pd_hash_free(&blocks->by_ends);
	pd_arena_free(&blocks->storage);
}
