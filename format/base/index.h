/* Finding an item by its keys, or else adding it. Each gives NULL or 0 after a failure. */
#pragma once

#include "format/base/job.h"

/*
 * The element of @vector for the keys, which the first time is a copy of @item. It lasts until the
 * vector grows. The numbers in @hash are indices plus one.
 */
#define pd_find_or_push(vector, hash, key, subkey, item, job)                                      \
	({                                                                                         \
		struct pd_hash_entry *place_ = pd_hash_add(hash, key, subkey, job);                \
		if (place_ && !place_->number && pd_push(vector, item, job))                       \
			place_->number = (vector)->count;                                          \
		place_ && place_->number ? &(vector)->items[place_->number - 1] : NULL;            \
	})

/* The object that @hash has for the keys, which the first time is @size zeros from @arena. */
static inline void *pd_find_or_alloc(struct pd_hash *hash, u64 key, u64 subkey,
				     struct pd_arena *arena, size_t size, struct pd_job *job)
{
	void *object = pd_hash_get(hash, key, subkey);

	if (object)
		return object;
	object = pd_arena_alloc(arena, size, job);
	return object && pd_hash_put(hash, key, subkey, object, job) ? object : NULL;
}

/* The number that @hash has for the keys, which the first time is the next from 1 up. */
static inline u64 pd_number_keys(struct pd_hash *hash, u64 key, u64 subkey, struct pd_job *job)
{
	struct pd_hash_entry *entry = pd_hash_add(hash, key, subkey, job);

	if (entry && !entry->number)
		entry->number = hash->count;
	return entry ? entry->number : 0;
}
