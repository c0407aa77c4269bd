/*
 * One leaf of a Parquet file's schema, and its values in the current row group. They wait as
 * numbers until they make a page, and then as compressed pages. Failures are left in the job.
 */
#pragma once

#include "writers/parquet/dictionary.h"
#include "writers/parquet/encodings.h"

/* As the file numbers them. */
enum pd_parquet_type {
	PD_PARQUET_BOOLEAN = 0,
	PD_PARQUET_INT64 = 2,
	PD_PARQUET_DOUBLE = 5,
	PD_PARQUET_BYTE_ARRAY = 6,
};

/* Definition levels. A value's is 1 outside a list or map, and 3 inside; a key's is 2. */
enum pd_parquet_level {
	PD_PARQUET_NULL,
	PD_PARQUET_EMPTY,
};

struct pd_parquet_column {
	struct pd_job *job;
	const char *path[4];	 /* the rest are NULL */
	enum pd_value_kind kind; /* PD_NAME for any text */
	u32 value_level;
	bool rises; /* from row to row, so that differences are smaller than indices */

	struct pd_open_page {
		struct pd_levels repetitions, definitions;
		size_t slots;		   /* values and nulls */
		struct pd_numbers numbers; /* indices, values, or a 0 for each of @bytes */
		struct pd_buffer bytes;
	} page;

	/* The column's part of the row group. It starts zeroed. */
	struct pd_chunk {
		struct pd_dictionary *dictionary; /* NULL until a value needs it */
		bool has_left_dictionary;
		struct pd_buffer dictionary_page, pages;
		u64 slots, values, unpacked_size;
		u32 encodings; /* a bit for each */
		bool has_range;
		u64 range[2]; /* the least and greatest number */
	} chunk;
};

enum pd_parquet_type pd_parquet_type_of(enum pd_value_kind kind);

static inline bool pd_parquet_repeats(const struct pd_parquet_column *column)
{
	return column->value_level > 1;
}

/* Whether the numbers of its open page are indices. */
static inline bool pd_parquet_is_indexed(const struct pd_parquet_column *column)
{
	return column->kind == PD_NAME || (pd_parquet_type_of(column->kind) == PD_PARQUET_INT64 &&
					   !column->rises && !column->chunk.has_left_dictionary);
}

/* Any value suits a column of text, and any number one of reals. An absent one is null. */
void pd_parquet_add(struct pd_parquet_column *column, const struct pd_value *values, size_t count);
/*
 * Adds values[picks[i]] for each of @count rows, and looks each value up only once. False, having
 * added no row, unless the column is indexed and they are all of its kind.
 */
bool pd_parquet_add_picks(struct pd_parquet_column *column, const struct pd_value *values,
			  size_t value_count, const u8 *picks, size_t count);
/* @count rows that are null, or whose list is empty. */
void pd_parquet_add_blanks(struct pd_parquet_column *column, enum pd_parquet_level level,
			   size_t count);

/* In a list or map, says that the next @count values, at least one, belong to one row. */
static inline void pd_parquet_start_row(struct pd_parquet_column *column, size_t count)
{
	pd_levels_add(&column->page.repetitions, 0, 1, column->job);
	if (count > 1)
		pd_levels_add(&column->page.repetitions, 1, (u32)count - 1, column->job);
}

void pd_parquet_clear_chunk(struct pd_parquet_column *column);
void pd_parquet_column_free(struct pd_parquet_column *column);
