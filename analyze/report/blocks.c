#include "analyze/report/blocks.h"

/* Padding after a function may not decode, but is shorter than this. */
#define LONGEST_INSTRUCTION 15

static const struct pd_listing *listing_of(struct pd_blocks *blocks, const struct pd_branch *entry)
{
	const struct pd_frame *frame = &entry->to;
	struct pd_job *job = blocks->job;
	struct pd_listing *listing = pd_hash_get(&blocks->listings, (uintptr_t)frame->symbol, 0);

	if (listing)
		return listing;
	struct pd_span sizes = entry->to_code ? pd_name_span(entry->to_code) : pd_span_of("");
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

static struct pd_block *new_block(struct pd_blocks *blocks, const struct pd_branch *entry,
				  const struct pd_frame *end)
{
	const struct pd_frame *start = &entry->to;

	const struct pd_listing *listing = listing_of(blocks, entry);
	struct pd_block *block = pd_arena_new(&blocks->storage, struct pd_block, blocks->job);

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
	return block;
}

const struct pd_block *pd_blocks_find(struct pd_blocks *blocks, const struct pd_branch *entry,
				      const struct pd_frame *end)
{
	const struct pd_frame *start = &entry->to;
	struct pd_hash_entry *known =
		pd_hash_add(&blocks->by_ends, (uintptr_t)start->symbol,
			    (u64)start->symbol_offset << 32 | end->symbol_offset, blocks->job);

	if (known && !known->pointer)
		known->pointer = new_block(blocks, entry, end);
	return known ? known->pointer : NULL;
}

void pd_blocks_free(struct pd_blocks *blocks)
{
	pd_hash_free(&blocks->listings);
	pd_hash_free(&blocks->by_ends);
	pd_arena_free(&blocks->storage);
}
