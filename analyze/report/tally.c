#include "analyze/report/tally.h"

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
static inline struct pd_row **slot_of(const struct pd_tally *tally, const struct pd_row *wanted)
{
	for (size_t index = wanted->hash;; index++) {
		struct pd_row **slot = &tally->slots[index & (tally->slot_count - 1)];

		if (!*slot || is_same(*slot, wanted, tally->keys.count))
			return slot;
	}
}

static bool make_room(struct pd_tally *tally)
{
	size_t count = PD_MAX(2 * tally->slot_count, 16);
	struct pd_row **slots =
		pd_alloc(count, sizeof(struct pd_row *), tally->keys.capture->error);

	if (!slots)
		return false;
	free(tally->slots);
	tally->slots = slots;
	tally->slot_count = count;
	pd_for_each(row, &tally->rows)
		*slot_of(tally, *row) = *row;
	return true;
}

static bool add_total(struct pd_tally *tally, u32 section, struct pd_error *error)
{
	while (tally->totals.count <= section)
		if (!pd_push(&tally->totals, NULL, error))
			return false;
	struct pd_row **total = &tally->totals.items[section];

	if (!*total && (*total = pd_arena_alloc(&tally->storage, tally->row_size, error)))
		(*total)->section = section;
	return *total;
}

static struct pd_row *add_row(struct pd_tally *tally, const struct pd_row *wanted)
{
	struct pd_error *error = tally->keys.capture->error;
	size_t keys_at = pd_round_up(tally->row_size, sizeof(u64));
	size_t keys_size = tally->keys.count * sizeof(*wanted->keys);
	struct pd_row *row = pd_arena_alloc(&tally->storage, keys_at + keys_size, error);

	if (!row || !add_total(tally, wanted->section, error) || !pd_push(&tally->rows, row, error))
		return NULL;
	row->section = wanted->section;
	row->hash = wanted->hash;
	row->keys = memcpy((char *)row + keys_at, wanted->keys, keys_size);
	return row;
}

struct pd_row *pd_tally_find_or_add(struct pd_tally *tally, const struct pd_row *wanted)
{
	if (tally->rows.count >= tally->slot_count / 2 && !make_room(tally))
		return NULL;
	struct pd_row **slot = slot_of(tally, wanted);

	if (!*slot)
		*slot = add_row(tally, wanted);
	return *slot;
}

void *pd_tally_row(struct pd_tally *tally, u32 section, const struct pd_site *site)
{
	struct pd_value keys[PD_MAX_KEYS];

	pd_keys_get(&tally->keys, site, keys);
	return pd_tally_find_or_add(
		tally,
		&(struct pd_row){ keys, section,
				  .hash = pd_hash_of_row(section, keys, tally->keys.count) });
}

bool pd_tally_count(struct pd_tally *tally, const struct pd_sample *sample, u64 cost)
{
	struct pd_site site = { sample, .frame = &sample->frame };
	struct pd_row *row = pd_tally_row(tally, sample->event->index, &site);

	if (row)
		pd_row_count_with_total(tally, row, cost);
	return row;
}

void pd_tally_free(struct pd_tally *tally)
{
	pd_keys_free(&tally->keys);
	free(tally->rows.items);
	free(tally->totals.items);
	free(tally->slots);
	pd_arena_free(&tally->storage);
}
