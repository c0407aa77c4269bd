#include "analyze/report/hists.h"
#include "format/model/batch.h"

/* How many samples ahead a row is fetched; its slot is fetched twice as early. */
#define LOOKAHEAD 8
/* The keys of a group of samples are worked out together. */
#define GROUP_SAMPLES 256
#define GROUP_KEYS 1024

static inline u32 hash_of_row(u32 section, const struct pd_value *keys, size_t count)
{
	u64 hash = section;

	for (size_t i = 0; i < count; i++)
		hash = (hash << 23 | hash >> 41) + pd_value_bits(keys[i]);
	return (u32)pd_hash_words(hash, 0);
}

/* Starts to fetch the slot for one hash, and the row for another whose slot was fetched earlier. */
static PD_ALWAYS_INLINE void prefetch_rows(const struct pd_hists *hists, u32 for_slot, u32 for_row)
{
	const struct pd_row *row = hists->slots[for_row & (hists->slot_count - 1)];

	__builtin_prefetch(&hists->slots[for_slot & (hists->slot_count - 1)]);
	__builtin_prefetch(row);
	__builtin_prefetch(row ? row + 1 : NULL); /* its keys */
	__builtin_prefetch(row ? row + 2 : NULL);
}

static inline bool is_same(const struct pd_row *row, const struct pd_row *wanted, size_t key_count)
{
	if (row->hash != wanted->hash || row->section != wanted->section)
		return false;
	for (size_t i = 0; i < key_count; i++)
		if (!pd_is_same_value(row->keys[i], wanted->keys[i]))
			return false;
	return true;
}

/* The slot that has the row, or the empty one where it belongs. */
static inline struct pd_row **slot_of(const struct pd_hists *hists, const struct pd_row *wanted)
{
	for (size_t index = wanted->hash;; index++) {
		struct pd_row **slot = &hists->slots[index & (hists->slot_count - 1)];

		if (!*slot || is_same(*slot, wanted, hists->keys.count))
			return slot;
	}
}

static bool make_room(struct pd_hists *hists)
{
	size_t count = PD_MAX(2 * hists->slot_count, 16);
	struct pd_row **slots = pd_alloc(count, sizeof(struct pd_row *), hists->keys.context.job);

	if (!slots)
		return false;
	pd_free(hists->slots);
	hists->slots = slots;
	hists->slot_count = count;
	pd_for_each(row, &hists->rows)
		*slot_of(hists, *row) = *row;
	return true;
}

void *pd_hists_section(struct pd_hists *hists, u32 section)
{
	struct pd_job *job = hists->keys.context.job;

	while (hists->totals.count <= section)
		if (!pd_push(&hists->totals, NULL, job))
			return NULL;
	struct pd_row **total = &hists->totals.items[section];

	if (!*total && (*total = pd_arena_alloc(&hists->storage, hists->row_size, job)))
		(*total)->section = section;
	return *total;
}

static struct pd_row *add_row(struct pd_hists *hists, const struct pd_row *wanted)
{
	struct pd_job *job = hists->keys.context.job;
	size_t keys_at = pd_round_up(hists->row_size, sizeof(u64));
	size_t keys_size = hists->keys.count * sizeof(*wanted->keys);
	struct pd_row *row = pd_arena_alloc(&hists->storage, keys_at + keys_size, job);

	if (!row || !pd_hists_section(hists, wanted->section) || !pd_push(&hists->rows, row, job))
		return NULL;
	row->section = wanted->section;
	row->hash = wanted->hash;
	row->keys = memcpy((char *)row + keys_at, wanted->keys, keys_size);
	return row;
}

static inline struct pd_row *find_or_add(struct pd_hists *hists, const struct pd_row *wanted)
{
	if (hists->rows.count >= hists->slot_count / 2 && !make_room(hists))
		return NULL;
	struct pd_row **slot = slot_of(hists, wanted);

	if (!*slot)
		*slot = add_row(hists, wanted);
	return *slot;
}

void *pd_hists_row(struct pd_hists *hists, u32 section, const struct pd_site *site)
{
	struct pd_value keys[PD_MAX_KEYS];

	pd_keys_get(&hists->keys, site, keys);
	return find_or_add(
		hists, &(struct pd_row){ .keys = keys,
					 .section = section,
					 .hash = hash_of_row(section, keys, hists->keys.count) });
}

bool pd_hists_count(struct pd_hists *hists, const struct pd_sample *sample, u64 cost)
{
	struct pd_site site = pd_site_of(sample);
	struct pd_row *row = pd_hists_row(hists, sample->event->index, &site);

	if (row)
		pd_row_count_with_total(hists, row, cost);
	return row;
}

/* @available samples follow @samples, of which this takes @count. */
static bool count_group(struct pd_hists *hists, const struct pd_sample *samples, size_t count,
			size_t available)
{
	struct pd_value keys[GROUP_KEYS];
	u32 hashes[GROUP_SAMPLES + 2 * LOOKAHEAD] = { 0 };
	size_t width = hists->keys.count;

	for (size_t i = 0; i < count; i++) {
		struct pd_site site = pd_site_of(&samples[i]);

		pd_prefetch_sample(&samples[i], 2 * LOOKAHEAD, 0);
		__builtin_prefetch(samples[PD_MIN(i + LOOKAHEAD, available - 1)].frame.symbol);
		pd_keys_get(&hists->keys, &site, keys + i * width);
		hashes[i] = hash_of_row(samples[i].event->index, keys + i * width, width);
	}
	for (size_t i = 0; i < count; i++) {
		struct pd_row wanted = { .keys = keys + i * width,
					 .section = samples[i].event->index,
					 .hash = hashes[i] };
		struct pd_row *row = find_or_add(hists, &wanted);

		if (!row)
			return false;
		pd_row_count_with_total(hists, row, samples[i].period);
		prefetch_rows(hists, hashes[i + 2 * LOOKAHEAD], hashes[i + LOOKAHEAD]);
	}
	return true;
}

bool pd_hists_count_periods(struct pd_hists *hists, const struct pd_sample *samples, size_t count)
{
	size_t group = PD_MIN(GROUP_SAMPLES, GROUP_KEYS / PD_MAX(hists->keys.count, 1));

	for (size_t first = 0; first < count; first += group)
		if (!count_group(hists, samples + first, PD_MIN(group, count - first),
				 count - first))
			return false;
	return true;
}

void pd_hists_free(struct pd_hists *hists)
{
	pd_keys_free(&hists->keys);
	pd_free(hists->rows.items);
	pd_free(hists->totals.items);
	pd_free(hists->slots);
	pd_arena_free(&hists->storage);
}
