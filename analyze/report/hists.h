/* The rows of a report while they are being added up: one for each distinct set of keys. */
#pragma once

#include "analyze/report/keys.h"

/*
 * Embed this first in your own row, which starts zeroed. Unless it is a section's total, its keys
 * follow your row: a word for each, and then a byte for the kind of each.
 */
struct pd_row {
	u32 section; /* usually the index of an event */
	u32 hash;
	u64 samples;
	u64 cost;	/* what rows are ranked by */
	double squares; /* of the cost of each sample */
};

/* It starts as pd_hists_of() gives it. */
struct pd_hists {
	struct pd_capture *capture;
	struct pd_keys keys;
	size_t row_size;
	PD_VECTOR(struct pd_row *) rows;
	PD_VECTOR(struct pd_row *) totals; /* by section; NULL where there is no row */
	/* The rows by hash. A pd_hash is four times the size, and would miss the cache more. */
	struct pd_row **slots;
	size_t slot_count; /* 0, or a power of two that is at least twice the rows */
	struct pd_arena storage;
};

/* Finds or adds the row, and so its section's total too. Rows never move. NULL on failure. */
void *pd_hists_row(struct pd_hists *hists, u32 section, const struct pd_site *site);

/* Finds or adds the total of a section. NULL on failure. */
void *pd_hists_section(struct pd_hists *hists, u32 section);

typedef void pd_row_counter(void *context, void *row, const struct pd_sample *sample);

/* Calls @counter with each sample and its own row, found in groups so that cache misses overlap. */
bool pd_hists_count(struct pd_hists *hists, const struct pd_sample *samples, size_t count,
		    pd_row_counter *counter, void *context);
/* Likewise counts each at its period, in its row and in the total of its event. */
bool pd_hists_count_periods(struct pd_hists *hists, const struct pd_sample *samples, size_t count);
/* Frees what only finding a row needs. It is made again if another is sought. */
void pd_hists_drop_slots(struct pd_hists *hists);
void pd_hists_free(struct pd_hists *hists);

static inline struct pd_hists pd_hists_of(struct pd_capture *capture, size_t row_size)
{
	return (struct pd_hists){ .capture = capture,
				  .keys.context.job = capture->job,
				  .row_size = row_size };
}

/* The total of the section that @row is in, which is a row of the same type. */
static inline void *pd_hists_total(const struct pd_hists *hists, const struct pd_row *row)
{
	return hists->totals.items[row->section];
}

static inline u64 *pd_row_words(const struct pd_hists *hists, const struct pd_row *row)
{
	return (u64 *)row + pd_round_up(hists->row_size, sizeof(u64)) / sizeof(u64);
}

static inline u8 *pd_row_kinds(const struct pd_hists *hists, const struct pd_row *row)
{
	return (u8 *)(pd_row_words(hists, row) + hists->keys.count);
}

static PD_ALWAYS_INLINE void pd_prefetch_rows(const struct pd_hists *hists,
					      struct pd_row *const *rows, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		__builtin_prefetch(rows[i]);
		__builtin_prefetch(pd_row_words(hists, rows[i]) + hists->keys.count / 2);
		__builtin_prefetch(pd_row_kinds(hists, rows[i]) + hists->keys.count);
	}
}

static inline struct pd_value pd_row_key(const struct pd_hists *hists, const struct pd_row *row,
					 size_t key)
{
	enum pd_value_kind kind = pd_row_kinds(hists, row)[key];
	u64 word = pd_row_words(hists, row)[key];

	/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
	return kind == PD_NAME ? pd_name_value((const void *)(uintptr_t)word)
			       : pd_number(kind, word);
}

/* Copies those from @first up to @end to @out, and returns the place after them. */
static inline struct pd_value *pd_put_row_keys(struct pd_value *out, const struct pd_hists *hists,
					       const struct pd_row *row, size_t first, size_t end)
{
	while (first < end)
		*out++ = pd_row_key(hists, row, first++);
	return out;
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

/* By their first @count keys. */
int pd_compare_rows(const struct pd_hists *hists, const struct pd_row *first,
		    const struct pd_row *second, size_t count);
/* By section, by the first @leading_keys keys, by falling cost, and then by the other keys. */
bool pd_rank_rows(struct pd_hists *hists, size_t leading_keys);
