/* The rows of a report while they are being added up: one for each distinct set of keys. */
#pragma once

#include "analyze/report/keys.h"

/* Embed this first in your own row, which starts zeroed. */
struct pd_row {
	struct pd_value *keys; /* NULL in a section's total */
	u32 section;	       /* usually the index of an event */
	u32 hash;
	u64 samples;
	u64 cost;	/* what rows are ranked by */
	double squares; /* of the cost of each sample */
};

/* It starts zeroed but for @keys.capture and @row_size. */
struct pd_hists {
	struct pd_keys keys;
	size_t row_size;
	PD_VECTOR(struct pd_row *) rows;
	PD_VECTOR(struct pd_row *) totals; /* by section; NULL where there is no row */
	/* The rows by hash. A pd_hash is four times the size, and would miss the cache more. */
	struct pd_row **slots;
	size_t slot_count; /* a power of two, at least twice the rows */
	struct pd_arena storage;
};

/* Finds or adds the row, and so its section's total too. Rows never move. NULL on failure. */
void *pd_hists_row(struct pd_hists *hists, u32 section, const struct pd_site *site);
/* The same, for a row whose keys, section and hash are known. */
struct pd_row *pd_hists_find_or_add(struct pd_hists *hists, const struct pd_row *wanted);
/* Counts @sample in its own row, and in the total of its event. */
bool pd_hists_count(struct pd_hists *hists, const struct pd_sample *sample, u64 cost);
void pd_hists_free(struct pd_hists *hists);

static inline u32 pd_hash_of_row(u32 section, const struct pd_value *keys, size_t count)
{
	u64 hash = section;

	for (size_t i = 0; i < count; i++)
		hash = (hash << 23 | hash >> 41) + pd_value_bits(keys[i]);
	return (u32)pd_hash_words(hash, 0);
}

/* Starts to fetch the slot for one hash, and the row for another whose slot was fetched earlier. */
static PD_ALWAYS_INLINE void pd_hists_prefetch(const struct pd_hists *hists, u32 for_slot,
					       u32 for_row)
{
	const struct pd_row *row = hists->slots[for_row & (hists->slot_count - 1)];

	__builtin_prefetch(&hists->slots[for_slot & (hists->slot_count - 1)]);
	__builtin_prefetch(row);
	__builtin_prefetch(row ? row + 1 : NULL); /* its keys */
	__builtin_prefetch(row ? row + 2 : NULL);
}

/* The total of the section that @row is in, which is a row of the same type. */
static inline void *pd_hists_total(const struct pd_hists *hists, const struct pd_row *row)
{
	return hists->totals.items[row->section];
}

static inline void pd_row_count(struct pd_row *row, u64 cost)
{
	row->samples++;
	pd_add_capped(&row->cost, cost);
	row->squares += (double)cost * (double)cost;
}

static inline void pd_row_count_with_total(const struct pd_hists *hists, struct pd_row *row,
					   u64 cost)
{
	pd_row_count(row, cost);
	pd_row_count(pd_hists_total(hists, row), cost);
}

/* How many samples of equal cost would be as noisy as the row's, whose costs may differ. */
static inline struct pd_value pd_effective_samples(const struct pd_row *row)
{
	return row->cost ? pd_ratio((double)row->cost * (double)row->cost, row->squares)
			 : pd_real(0);
}
