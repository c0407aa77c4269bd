/*
 * A Parquet file, written in one pass: first its schema, then its rows, a few at a time and column
 * by column. Memory follows one row group. Failures are left in the job.
 *
 * The numbers that go with Thrift's calls are the ids of fields in the format's parquet.thrift.
 */
#pragma once

#include "format/base/crew.h"
#include "writers/parquet/pages.h"

/* Beyond these, the busiest column takes longer than each thread's share. */
#define PD_PARQUET_HELPERS 7
/*
 * Pages end only where a stride of rows does: at a multiple of the shortest, which the rows alone
 * decide. So the file is the same however they arrive. Threads meet less often in long strides.
 */
#define PD_PARQUET_SHORTEST_STRIDE 128
#define PD_PARQUET_LONGEST_STRIDE 4096

struct pd_parquet {
	struct pd_job *job;
	struct pd_output *output;
	struct pd_crew crew; /* whose members each take a column at a time */
	struct pd_pager pagers[1 + PD_PARQUET_HELPERS];
	PD_VECTOR(struct pd_parquet_column) columns; /* the leaves, in the order they were added */
	const char *open_list;
	struct pd_thrift schema, row_groups; /* the elements of those lists in the footer */
	size_t schema_size, top_level_size, row_group_count;
	u64 rows;
	size_t rows_in_group;
};

/* @file starts zeroed, and must not move. */
void pd_parquet_open(struct pd_parquet *file, struct pd_output *output);
void pd_parquet_free(struct pd_parquet *file);

/* Names must outlast the file. Every column may hold nulls. */
void pd_parquet_define(struct pd_parquet *file, const char *name, enum pd_value_kind kind,
		       bool rises);
/* A list of structs, whose members must follow. */
void pd_parquet_define_list(struct pd_parquet *file, const char *name, size_t member_count);
void pd_parquet_define_member(struct pd_parquet *file, const char *name, enum pd_value_kind kind);
/* Two leaves: the keys, which are text, and the values. */
void pd_parquet_define_map(struct pd_parquet *file, const char *name, enum pd_value_kind kind);

/* Like pd_crew_for_each(), but wakes no thread for work on only a few @rows. */
void pd_parquet_share(struct pd_parquet *file, size_t rows, size_t count, pd_crew_step *step,
		      void *context);
/* Once each leaf has had the values of @count more rows. */
bool pd_parquet_end_rows(struct pd_parquet *file, size_t count, bool ends_stride);
/* @metadata goes under the key "pdconv". */
bool pd_parquet_finish(struct pd_parquet *file, struct pd_span metadata);
