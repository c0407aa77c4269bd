/*
 * A hash table of the items in someone's vector, which hold their own keys. It is a quarter the
 * size of a pd_hash. To find or add an item:
 *
 *	pd_slots_make_room(slots, job);
 *	pd_for_each_slot(slot, slots, hash)
 *		if (is_wanted(items[slot->number - 1]))
 *			return ...;
 *	pd_push(...);
 *	pd_fill_slot(slots, slot, hash);
 */
#pragma once

#include "format/base/types.h"

struct pd_slot {
	u32 hash;
	u32 number; /* the item's index plus one; 0 if the slot is free */
};

/* It starts zeroed, and ends with pd_free(slots.items). */
struct pd_slots {
	struct pd_slot *items;
	size_t count, capacity;
};

bool pd_slots_grow(struct pd_slots *slots, struct pd_job *job);

/* It must come before each search. */
static inline bool pd_slots_make_room(struct pd_slots *slots, struct pd_job *job)
{
	return slots->count < slots->capacity / 4 * 3 || pd_slots_grow(slots, job);
}

/* The first from @index on that has @hash or is free. */
static inline struct pd_slot *pd_slot_from(const struct pd_slots *slots, size_t index, u32 hash)
{
	for (;; index++) {
		struct pd_slot *slot = &slots->items[index & (slots->capacity - 1)];

		if (slot->hash == hash || !slot->number)
			return slot;
	}
}

static inline struct pd_slot *pd_first_slot(const struct pd_slots *slots, u32 hash)
{
	return pd_slot_from(slots, hash, hash);
}

/* Points @slot at each that has @hash, and leaves it at the free one after them. */
#define pd_for_each_slot(slot, slots, hash)                                                        \
	for ((slot) = pd_first_slot(slots, hash); (slot)->number;                                  \
	     (slot) = pd_slot_from(slots, (size_t)((slot) - (slots)->items) + 1, hash))

/* Gives the free @slot to the vector's newest item, and returns its index. */
static inline u32 pd_fill_slot(struct pd_slots *slots, struct pd_slot *slot, u32 hash)
{
	*slot = (struct pd_slot){ hash, (u32)++slots->count };
	return slot->number - 1;
}
