#include "analyze/stacks/numbering.h"

static inline const struct pd_name *symbol_name(const struct pd_frame *frame)
{
	return frame->symbol ? frame->symbol->name : NULL;
}

static bool is_same_line(const struct pd_source_line *first, const struct pd_source_line *second)
{
	return first && second ? first->file == second->file && first->line == second->line
			       : first == second;
}

static inline bool is_same_frame(const struct pd_frame *first, const struct pd_frame *second)
{
	return first->ip == second->ip && first->offset == second->offset &&
	       first->dso == second->dso && first->cpumode == second->cpumode &&
	       first->inlined == second->inlined && symbol_name(first) == symbol_name(second) &&
	       is_same_line(first->source, second->source);
}

static const void *keep(struct pd_numbering *numbering, const void *item, size_t size)
{
	void *copy = item ? pd_arena_alloc(&numbering->stacks->arena, size, numbering->job) : NULL;

	return copy ? memcpy(copy, item, size) : NULL;
}

static bool add_frame(struct pd_numbering *numbering, struct pd_frame frame)
{
	frame.symbol = keep(numbering, frame.symbol, sizeof(*frame.symbol));
	frame.source = keep(numbering, frame.source, sizeof(*frame.source));
	return !pd_failed(numbering->job) &&
	       pd_push(&numbering->stacks->frames, frame, numbering->job);
}

u32 pd_number_frame(struct pd_numbering *numbering, const struct pd_frame *frame)
{
	struct pd_stacks *stacks = numbering->stacks;
	u64 address = pd_hash_words(frame->ip, frame->offset);
	u64 place = (uintptr_t)frame->dso + 31 * (u64)(uintptr_t)symbol_name(frame);

	for (u64 attempt = place;; attempt++) {
		struct pd_hash_entry *entry =
			pd_hash_add(&numbering->frames, address, attempt, numbering->job);

		if (!entry || (!entry->number && !add_frame(numbering, *frame)))
			return PD_NO_NODE;
		if (!entry->number)
			entry->number = stacks->frames.count;
		if (is_same_frame(&stacks->frames.items[entry->number - 1], frame))
			return (u32)entry->number - 1;
	}
}

/* The two keys say all about a function, so the frame need not be fetched to be compared. */
u32 pd_number_function(struct pd_numbering *numbering, const struct pd_frame *frame)
{
	u64 name = (u64)(uintptr_t)symbol_name(frame) * 2 + frame->inlined;
	u64 place = (u64)(uintptr_t)frame->dso * PD_CPUMODE_COUNT + frame->cpumode;
	struct pd_hash_entry *entry =
		pd_hash_add(&numbering->functions, name, place, numbering->job);

	if (!entry || (!entry->number && !add_frame(numbering, pd_function_of(frame))))
		return PD_NO_NODE;
	if (!entry->number)
		entry->number = numbering->stacks->frames.count;
	return (u32)entry->number - 1;
}

void pd_numbering_free(struct pd_numbering *numbering)
{
	pd_hash_free(&numbering->frames);
	pd_hash_free(&numbering->functions);
}
