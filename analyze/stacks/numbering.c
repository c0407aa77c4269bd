#include "analyze/stacks/numbering.h"

/* Frames are looked up this many at a time, so that their cache misses overlap. */
#define GROUP 32

static inline struct pd_frame_key key_of(const struct pd_frame *frame)
{
	return (struct pd_frame_key){ .ip = frame->ip,
				      .offset = frame->offset,
				      .dso = (uintptr_t)frame->dso,
				      .name = frame->symbol ? (uintptr_t)frame->symbol->name : 0,
				      .file = frame->source ? (uintptr_t)frame->source->file : 0,
				      .line = frame->source ? frame->source->line : 0,
				      .cpumode = frame->cpumode,
				      .inlined = frame->inlined,
				      .has_source = frame->source != NULL };
}

static inline u32 hash_of(const struct pd_frame_key *key)
{
	return (u32)pd_hash_words(key->ip + 31 * key->dso + key->line,
				  key->name + 31 * key->offset);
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

static inline u32 find_or_add(struct pd_numbering *numbering, const struct pd_frame *frame,
			      const struct pd_frame_key *key, u32 hash)
{
	struct pd_slots *slots = &numbering->slots;
	struct pd_slot *slot;

	if (!pd_slots_make_room(slots, numbering->job))
		return PD_NO_NODE;
	pd_for_each_slot(slot, slots, hash)
		if (!memcmp(&numbering->keys.items[slot->number - 1], key, sizeof(*key)))
			return slot->number - 1;
	if (!add_frame(numbering, *frame) || !pd_push(&numbering->keys, *key, numbering->job))
		return PD_NO_NODE;
	return pd_fill_slot(slots, slot, hash);
}

u32 pd_number_frame(struct pd_numbering *numbering, const struct pd_frame *frame)
{
	struct pd_frame_key key = key_of(frame);

	return find_or_add(numbering, frame, &key, hash_of(&key));
}

/* @callers is the outermost of @count frames, and the others come before it. */
static bool number_group(struct pd_numbering *numbering, const struct pd_frame *callers,
			 size_t count, bool by_function, u32 *indices)
{
	const struct pd_slots *slots = &numbering->slots;
	struct pd_frame frames[GROUP];
	struct pd_frame_key keys[GROUP];
	u32 hashes[GROUP];

	for (size_t i = 0; i < count; i++) {
		frames[i] = by_function ? pd_function_of(callers - i) : *(callers - i);
		__builtin_prefetch(frames[i].symbol);
	}
	for (size_t i = 0; i < count; i++) {
		keys[i] = key_of(&frames[i]);
		hashes[i] = hash_of(&keys[i]);
		__builtin_prefetch(&slots->items[hashes[i] & (slots->capacity - 1)]);
	}
	for (size_t i = 0; i < count; i++) {
		u32 number = pd_first_slot(slots, hashes[i])->number;

		__builtin_prefetch(number ? &numbering->keys.items[number - 1] : NULL);
	}
	for (size_t i = 0; i < count; i++)
		if ((indices[i] = find_or_add(numbering, &frames[i], &keys[i], hashes[i])) ==
		    PD_NO_NODE)
			return false;
	return true;
}

bool pd_number_callchain(struct pd_numbering *numbering, const struct pd_sample *sample,
			 bool by_function, u32 *indices)
{
	if (!pd_slots_make_room(&numbering->slots, numbering->job))
		return false;
	for (size_t done = 0; done < sample->depth; done += GROUP)
		if (!number_group(numbering, &pd_callchain(sample)[sample->depth - 1 - done],
				  PD_MIN(sample->depth - done, GROUP), by_function, indices + done))
			return false;
	return true;
}

void pd_numbering_free(struct pd_numbering *numbering)
{
	pd_free(numbering->keys.items);
	pd_free(numbering->slots.items);
}
