#include "analyze/report/tally.h"

static u64 bits_of(struct pd_value value)
{
	return value.kind == PD_NAME ? value.name->id : value.kind == PD_ABSENT ? 0 : value.number;
}

static bool has_keys(const struct pd_row *row, const struct pd_value *keys, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (row->keys[i].kind != keys[i].kind ||
		    (keys[i].kind == PD_NAME ? row->keys[i].name != keys[i].name
					     : bits_of(row->keys[i]) != bits_of(keys[i])))
			return false;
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

static struct pd_row *add_row(struct pd_tally *tally, u32 section, const struct pd_value *keys)
{
	struct pd_error *error = tally->keys.capture->error;
	size_t keys_at = pd_round_up(tally->row_size, sizeof(u64));
	size_t keys_size = tally->keys.count * sizeof(*keys);
	struct pd_row *row = pd_arena_alloc(&tally->storage, keys_at + keys_size, error);

	if (!row || !add_total(tally, section, error) || !pd_push(&tally->rows, row, error))
		return NULL;
	row->keys = memcpy((char *)row + keys_at, keys, keys_size);
	row->section = section;
	return row;
}

void *pd_tally_row(struct pd_tally *tally, u32 section, const struct pd_site *site)
{
	struct pd_value keys[PD_MAX_KEYS];
	size_t count = tally->keys.count;
	u64 hash = 0;

	for (size_t i = 0; i < count; i++) {
		const struct pd_key *key = tally->keys.items[i];

		keys[i] = !key->recorded_by || (key->recorded_by & site->sample->recorded)
				  ? key->get(&tally->keys, site)
				  : PD_NO_VALUE;
		hash = pd_hash_words(hash, bits_of(keys[i]) + 1);
	}
	/* Rows whose hashes collide take the subkeys that follow. */
	for (u64 subkey = (u64)section << 32;; subkey++) {
		struct pd_row *row = pd_hash_get(&tally->by_keys, hash, subkey);

		if (row && has_keys(row, keys, count))
			return row;
		if (row)
			continue;
		row = add_row(tally, section, keys);
		return row && pd_hash_put(&tally->by_keys, hash, subkey, row,
					  tally->keys.capture->error)
			       ? row
			       : NULL;
	}
}

void pd_tally_free(struct pd_tally *tally)
{
	pd_keys_free(&tally->keys);
	free(tally->rows.items);
	free(tally->totals.items);
	pd_hash_free(&tally->by_keys);
	pd_arena_free(&tally->storage);
}

struct ordering {
	size_t leading_keys, keys;
};

static int compare_rows(const void *first_address, const void *second_address, void *context)
{
	const struct pd_row *first = *(struct pd_row *const *)first_address;
	const struct pd_row *second = *(struct pd_row *const *)second_address;
	const struct ordering *ordering = context;
	int order = PD_COMPARE(first->section, second->section);

	if (!order)
		order = pd_compare_keys(first->keys, second->keys, ordering->leading_keys);
	if (!order)
		order = PD_COMPARE(second->cost, first->cost);
	return order ? order : pd_compare_keys(first->keys, second->keys, ordering->keys);
}

void pd_tally_sort(struct pd_tally *tally, size_t leading_keys)
{
	struct ordering ordering = { leading_keys, tally->keys.count };

	if (tally->rows.count)
		qsort_r(tally->rows.items, tally->rows.count, sizeof(struct pd_row *), compare_rows,
			&ordering);
}
