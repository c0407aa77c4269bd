/* The ways in which a page holds its numbers. Failures are left in the job. */
#pragma once

#include "format/model/header.h"

/* As the file numbers them. */
enum pd_parquet_encoding {
	PD_PARQUET_PLAIN = 0,
	PD_PARQUET_RLE = 3,
	PD_PARQUET_DELTA = 5,
	PD_PARQUET_DICTIONARY = 8,
};

/* Differences are taken only of numbers that lie closer together than this. */
#define PD_PARQUET_DELTA_RANGE PD_BIT(55)

/* Repetition or definition levels, as runs. It starts zeroed. */
struct pd_levels {
	u32 level, length; /* of the open run */
	struct pd_buffer runs;
};

void pd_levels_start_run(struct pd_levels *levels, u32 level, struct pd_job *job);

static inline void pd_levels_add(struct pd_levels *levels, u32 level, u32 count, struct pd_job *job)
{
	if (level != levels->level)
		pd_levels_start_run(levels, level, job);
	levels->length += count;
}

/* Moves the levels to the page, after their length. */
void pd_encode_levels(struct pd_buffer *page, struct pd_levels *levels, struct pd_job *job);
/* After its length. */
void pd_encode_bytes(struct pd_buffer *page, struct pd_span bytes, struct pd_job *job);
void pd_encode_words(struct pd_buffer *page, const u64 *words, size_t count, struct pd_job *job);
void pd_encode_booleans(struct pd_buffer *page, const struct pd_numbers *booleans,
			struct pd_job *job);
/* There must be at least one. */
void pd_encode_deltas(struct pd_buffer *page, const struct pd_numbers *numbers, struct pd_job *job);
void pd_encode_indices(struct pd_buffer *page, const struct pd_numbers *indices,
		       size_t dictionary_size, struct pd_job *job);
