#include "analyze/report/hists.h"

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
	struct pd_row **slots = pd_alloc(count, sizeof(struct pd_row *), hists->keys.job);

	if (!slots)
		return false;
	pd_free(hists->slots);
	hists->slots = slots;
	hists->slot_count = count;
	pd_for_each(row, &hists->rows)
		*slot_of(hists, *row) = *row;
	return true;
}

static bool add_total(struct pd_hists *hists, u32 section, struct pd_job *job)
{
	while (hists->totals.count <= section)
		if (!pd_push(&hists->totals, NULL, job))
			return false;
	struct pd_row **total = &hists->totals.items[section];

	if (!*total && (*total = pd_arena_alloc(&hists->storage, hists->row_size, job)))
		(*total)->section = section;
	return *total;
}

static struct pd_row *add_row(struct pd_hists *hists, const struct pd_row *wanted)
{
	struct pd_job *job = hists->keys.job;
	size_t keys_at = pd_round_up(hists->row_size, sizeof(u64));
	size_t keys_size = hists->keys.count * sizeof(*wanted->keys);
	struct pd_row *row = pd_arena_alloc(&hists->storage, keys_at + keys_size, job);

	if (!row || !add_total(hists, wanted->section, job) || !pd_push(&hists->rows, row, job))
		return NULL;
	row->section = wanted->section;
	row->hash = wanted->hash;
	row->keys = memcpy((char *)row + keys_at, wanted->keys, keys_size);
	return row;
}

struct pd_row *pd_hists_find_or_add(struct pd_hists *hists, const struct pd_row *wanted)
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
	return pd_hists_find_or_add(
		hists,
		&(struct pd_row){ keys, section,
				  .hash = pd_hash_of_row(section, keys, hists->keys.count) });
}

bool pd_hists_count(struct pd_hists *hists, const struct pd_sample *sample, u64 cost)
{
	struct pd_site site = { sample, .frame = &sample->frame };
	struct pd_row *row = pd_hists_row(hists, sample->event->index, &site);

	if (row)
		pd_row_count_with_total(hists, row, cost);
	return row;
}

void pd_hists_free(struct pd_hists *hists)
{
	pd_keys_free(&hists->keys);
	pd_free(hists->rows.items);
	pd_free(hists->totals.items);
	pd_free(hists->slots);
	pd_arena_free(&hists->storage);
}
