/* A hash table keyed by a pair of words. It starts zeroed, and entries are never removed. */
#pragma once

#include "format/base/types.h"

struct pd_hash_entry {
	u64 key, subkey;
	union {
		void *pointer;
		u64 number;
	};
	bool used;
};

struct pd_hash {
	struct pd_hash_entry *entries;
	u32 count, capacity;
};

static inline u64 pd_hash_words(u64 first, u64 second)
{
	u64 mixed = (first ^ second * 0xc2b2ae3d27d4eb4f) * 0x9e3779b97f4a7c15;

	mixed = (mixed ^ mixed >> 32) * 0xd6e8feb86659fd93;
	return mixed ^ mixed >> 32;
}

u64 pd_hash_bytes(struct pd_span bytes);

/* Entries move when the table grows, so use the result before adding another. */
struct pd_hash_entry *pd_hash_find(const struct pd_hash *hash, u64 key, u64 subkey);
/* Finds the entry, or adds it with a zero value. */
struct pd_hash_entry *pd_hash_add(struct pd_hash *hash, u64 key, u64 subkey, struct pd_job *job);
/* The entry after @previous (NULL to start), in no particular order. */
struct pd_hash_entry *pd_hash_next(const struct pd_hash *hash, struct pd_hash_entry *previous);
void pd_hash_free(struct pd_hash *hash);

static inline void *pd_hash_get(const struct pd_hash *hash, u64 key, u64 subkey)
{
	const struct pd_hash_entry *entry = pd_hash_find(hash, key, subkey);

	return entry ? entry->pointer : NULL;
}

static inline bool pd_hash_put(struct pd_hash *hash, u64 key, u64 subkey, void *pointer,
			       struct pd_job *job)
{
	struct pd_hash_entry *entry = pd_hash_add(hash, key, subkey, job);

	if (entry)
		entry->pointer = pointer;
	return entry;
}
