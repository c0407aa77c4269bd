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

/* It starts as pd_hists_of() gives it. */
struct pd_hists {
	struct pd_capture *capture;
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

/* Finds or adds the total of a section. NULL on failure. */
void *pd_hists_section(struct pd_hists *hists, u32 section);

/* Counts @sample in its own row, and in the total of its event. */
bool pd_hists_count(struct pd_hists *hists, const struct pd_sample *sample, u64 cost);
/* The same for many, each at its period. This way their cache misses overlap. */
bool pd_hists_count_periods(struct pd_hists *hists, const struct pd_sample *samples, size_t count);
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

/* By section, by the first @leading_keys keys, by falling cost, and then by the other keys. */
void pd_rank_rows(struct pd_hists *hists, size_t leading_keys);
