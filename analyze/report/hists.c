#include "analyze/report/hists.h"
#include "format/model/batch.h"

/* How many samples ahead a row is fetched; its slot is fetched twice as early. */
#define LOOKAHEAD 8
/* The keys of a group of samples are worked out together. */
#define GROUP_SAMPLES 256
#define GROUP_KEYS 1024
#define RECENT_ROWS 64

/* What a row is looked up by. */
struct identity {
	const struct pd_value *keys;
	size_t key_count;
	u32 section, hash;
};

static inline u32 hash_of_row(u32 section, const struct pd_value *keys, size_t count)
{
	u64 hash = section;

	for (size_t i = 0; i < count; i++)
		hash = (hash << 23 | hash >> 41) + pd_value_bits(keys[i]);
	return (u32)pd_hash_words(hash, 0);
}

/* @hashes starts with that of the current sample. */
static PD_ALWAYS_INLINE void prefetch_ahead(const struct pd_hists *hists, const u32 *hashes)
{
	const struct pd_row *row = hists->slots[hashes[LOOKAHEAD] & (hists->slot_count - 1)];

	__builtin_prefetch(&hists->slots[hashes[2 * LOOKAHEAD] & (hists->slot_count - 1)]);
	__builtin_prefetch(row);
	__builtin_prefetch(row ? pd_row_kinds(hists, row) : NULL);
}

static inline bool is_same(const struct pd_hists *hists, const struct pd_row *row,
			   const struct identity *wanted)
{
	const u64 *words = pd_row_words(hists, row);
	const u8 *kinds = pd_row_kinds(hists, row);

	if (row->hash != wanted->hash || row->section != wanted->section)
		return false;
	for (size_t i = 0; i < wanted->key_count; i++)
		if (kinds[i] != wanted->keys[i].kind || words[i] != pd_value_bits(wanted->keys[i]))
			return false;
	return true;
}

/* The slot that has the row, or the empty one where it belongs. */
static inline struct pd_row **slot_of(const struct pd_hists *hists, const struct identity *wanted)
{
	for (size_t index = wanted->hash;; index++) {
		struct pd_row **slot = &hists->slots[index & (hists->slot_count - 1)];

		if (!*slot || is_same(hists, *slot, wanted))
			return slot;
	}
}

static bool make_room(struct pd_hists *hists)
{
	size_t count = 16;

	while (count / 2 <= hists->rows.count)
		count *= 2;
	pd_hists_drop_slots(hists);
	hists->slots = pd_alloc(count, sizeof(struct pd_row *), hists->keys.context.job);
	if (!hists->slots)
		return false;
	hists->slot_count = count;
	pd_for_each(row, &hists->rows) {
		size_t index = (*row)->hash;

		while (hists->slots[index & (count - 1)])
			index++;
		hists->slots[index & (count - 1)] = *row;
	}
	return true;
}

void pd_hists_drop_slots(struct pd_hists *hists)
{
	pd_free(hists->slots);
	hists->slots = NULL;
	hists->slot_count = 0;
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

static struct pd_row *add_row(struct pd_hists *hists, const struct identity *wanted)
{
	struct pd_job *job = hists->keys.context.job;
	size_t keys_at = pd_round_up(hists->row_size, sizeof(u64));
	size_t keys_size = wanted->key_count * (sizeof(u64) + sizeof(u8));
	struct pd_row *row = pd_arena_alloc(&hists->storage, keys_at + keys_size, job);

	if (!row || !pd_hists_section(hists, wanted->section) || !pd_push(&hists->rows, row, job))
		return NULL;
	row->section = wanted->section;
	row->hash = wanted->hash;
	for (size_t i = 0; i < wanted->key_count; i++) {
		pd_row_words(hists, row)[i] = pd_value_bits(wanted->keys[i]);
		pd_row_kinds(hists, row)[i] = (u8)wanted->keys[i].kind;
	}
	return row;
}

static inline struct pd_row *find_or_add(struct pd_hists *hists, const struct identity *wanted)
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
	struct identity wanted = { .keys = keys,
				   .key_count = hists->keys.count,
				   .section = section };

	pd_keys_get(&hists->keys, site, keys);
	wanted.hash = hash_of_row(section, keys, wanted.key_count);
	return find_or_add(hists, &wanted);
}

/* @available samples follow @samples, of which this takes @count. */
static PD_ALWAYS_INLINE bool count_group(struct pd_hists *hists, const struct pd_sample *samples,
					 size_t count, size_t available, pd_row_counter *counter,
					 void *context)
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
		struct identity wanted = { .keys = keys + i * width,
					   .key_count = width,
					   .section = samples[i].event->index,
					   .hash = hashes[i] };
		struct pd_row *row = find_or_add(hists, &wanted);

		if (!row)
			return false;
		counter(context, row, &samples[i]);
		prefetch_ahead(hists, hashes + i);
	}
	return true;
}

static PD_ALWAYS_INLINE bool count_groups(struct pd_hists *hists, const struct pd_sample *samples,
					  size_t count, pd_row_counter *counter, void *context)
{
	size_t group = PD_MIN(GROUP_SAMPLES, GROUP_KEYS / PD_MAX(hists->keys.count, 1));

	for (size_t first = 0; first < count; first += group)
		if (!count_group(hists, samples + first, PD_MIN(group, count - first),
				 count - first, counter, context))
			return false;
	return true;
}

bool pd_hists_count(struct pd_hists *hists, const struct pd_sample *samples, size_t count,
		    pd_row_counter *counter, void *context)
{
	return count_groups(hists, samples, count, counter, context);
}

static void count_period(void *hists, void *row, const struct pd_sample *sample)
{
	pd_row_count_with_total(hists, row, sample->period);
}

static bool goes_by_task_and_symbol(const struct pd_keys *keys)
{
	for (size_t i = 0; i < keys->count; i++)
		if (keys->items[i].field->source != PD_OF_TASK &&
		    !keys->items[i].field->is_of_symbol)
			return false;
	return true;
}

static inline bool has_same_task_and_symbol(const struct pd_sample *one,
					    const struct pd_sample *other)
{
	return one->frame.symbol == other->frame.symbol && one->frame.symbol &&
	       one->frame.dso == other->frame.dso && pd_is_same_task(one, other);
}

/* A trace stays in a few functions for many blocks, whose keys need be worked out only once. */
static bool count_blocks(struct pd_hists *hists, const struct pd_sample *samples, size_t count)
{
	const struct pd_sample *recent[RECENT_ROWS] = { 0 };
	struct pd_row *rows[RECENT_ROWS];

	for (const struct pd_sample *sample = samples; sample < samples + count; sample++) {
		size_t place = ((uintptr_t)sample->frame.symbol / sizeof(struct pd_symbol) +
				(size_t)sample->id.cpu * 7 + (size_t)sample->event->index * 29) %
			       RECENT_ROWS;

		pd_prefetch_sample(sample, 2 * LOOKAHEAD, 0);
		if (!recent[place] || !has_same_task_and_symbol(sample, recent[place])) {
			struct pd_site site = pd_site_of(sample);

			recent[place] = sample;
			rows[place] = pd_hists_row(hists, sample->event->index, &site);
		}
		if (!rows[place])
			return false;
		pd_row_count_with_total(hists, rows[place], sample->period);
	}
	return true;
}

bool pd_hists_count_periods(struct pd_hists *hists, const struct pd_sample *samples, size_t count)
{
	if (count && samples->event->is_traced && goes_by_task_and_symbol(&hists->keys))
		return count_blocks(hists, samples, count);
	return count_groups(hists, samples, count, count_period, hists);
}

void pd_hists_free(struct pd_hists *hists)
{
	pd_keys_free(&hists->keys);
	pd_free(hists->rows.items);
	pd_free(hists->totals.items);
	pd_free(hists->slots);
	pd_arena_free(&hists->storage);
}
