#include "format/base/hash.h"

#include "format/base/job.h"

u64 pd_hash_bytes(struct pd_span bytes)
{
	u64 hash = bytes.size;

	for (size_t at = 0; at < bytes.size; at += sizeof(u64)) {
		u64 word = 0;

		memcpy(&word, bytes.data + at, PD_MIN(sizeof(word), bytes.size - at));
		hash = pd_hash_words(hash, word);
	}
	return hash;
}

/* The entry that has the key, or the unused one where it belongs. */
static struct pd_hash_entry *probe(const struct pd_hash *hash, u64 key, u64 subkey)
{
	for (size_t index = pd_hash_words(key, subkey);; index++) {
		struct pd_hash_entry *entry = &hash->entries[index & (hash->capacity - 1)];

		if (!entry->used || (entry->key == key && entry->subkey == subkey))
			return entry;
	}
}

static bool grow(struct pd_hash *hash, struct pd_job *job)
{
	struct pd_hash grown = { .count = hash->count, .capacity = PD_MAX(hash->capacity * 2, 16) };

	if (hash->capacity > UINT32_MAX / 2)
		return pd_fail(job, PD_BAD_INPUT,
			       "a table needs more than its limit of 2^31 places");
	grown.entries = pd_alloc(grown.capacity, sizeof(*grown.entries), job);
	if (!grown.entries)
		return false;
	for (struct pd_hash_entry *entry = NULL; (entry = pd_hash_next(hash, entry));)
		*probe(&grown, entry->key, entry->subkey) = *entry;
	pd_free(hash->entries);
	*hash = grown;
	return true;
}

struct pd_hash_entry *pd_hash_find(const struct pd_hash *hash, u64 key, u64 subkey)
{
	if (!hash->count)
		return NULL;
	struct pd_hash_entry *entry = probe(hash, key, subkey);

	return entry->used ? entry : NULL;
}

struct pd_hash_entry *pd_hash_add(struct pd_hash *hash, u64 key, u64 subkey, struct pd_job *job)
{
	if (hash->count >= hash->capacity / 4 * 3 && !grow(hash, job))
		return NULL;
	struct pd_hash_entry *entry = probe(hash, key, subkey);

	if (!entry->used) {
		entry->key = key;
		entry->subkey = subkey;
		entry->used = true;
		hash->count++;
	}
	return entry;
}

struct pd_hash_entry *pd_hash_next(const struct pd_hash *hash, struct pd_hash_entry *previous)
{
	for (size_t i = previous ? (size_t)(previous - hash->entries) + 1 : 0; i < hash->capacity;
	     i++)
		if (hash->entries[i].used)
			return &hash->entries[i];
	return NULL;
}

void pd_hash_free(struct pd_hash *hash)
{
	pd_free(hash->entries);
	*hash = (struct pd_hash){ 0 };
}
