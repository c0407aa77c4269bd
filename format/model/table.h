/* Tables, and the document of several that an analyzer hands to any table writer. */
#pragma once

#include "format/model/capture.h"
#include "format/model/column_cells.h"

/* What a column holds, and so how to show it to people. Programs get the bare values. */
enum pd_column_kind {
	PD_COLUMN_PLAIN,    /* text, in a format that gives columns types */
	PD_COLUMN_KEY,	    /* a sort key: a name, an address or an identifying number */
	PD_COLUMN_COUNT,    /* 1,234,567 */
	PD_COLUMN_DECIMAL,  /* 1.25 */
	PD_COLUMN_PERCENT,  /* 42.26% for the real 42.26 */
	PD_COLUMN_SHARE,    /* a percent of the whole cost, where a large one deserves attention */
	PD_COLUMN_CHANGE,   /* +5.10% */
	PD_COLUMN_FLAG,	    /* "yes" for true, and nothing for false */
	PD_COLUMN_DURATION, /* 1.25 ms for 1250000 nanoseconds */
};

struct pd_column {
	const char *name;  /* for programs */
	const char *label; /* for people; NULL if text leaves it out, as when sections say it */
	enum pd_column_kind kind;
};

/* A run of rows that belong together, as those of one event do. */
struct pd_section {
	const struct pd_name *heading;
	size_t first_row;
};

struct pd_table {
	const char *title; /* for people, or NULL */
	const char *name;  /* for programs, or NULL; JSON's summary has all but the main table */
	bool headless;	   /* people need no column labels for it */
	bool hidden;	   /* people need none of it */
	PD_VECTOR(struct pd_column) columns;
	PD_VECTOR(struct pd_column_cells) cells; /* by column, from the first row on */
	size_t row_count, next_column;
	PD_VECTOR(struct pd_section) sections; /* none, or enough to cover every row */
	const struct pd_name *footnote;	       /* or NULL */
	/* The trees under its rows, which the document has too; or NULL. */
	const struct pd_table *calls;
};

/* The first columns of a table of calls. Each tree's nodes come before their children. */
enum pd_call_column {
	PD_CALL_ROW, /* the index of the row that it belongs under; these rise */
	PD_CALL_DEPTH,
	PD_CALL_SHARE,
	PD_CALL_SYMBOL,
	PD_CALL_DSO,
};

/* Something that JSON's summary says about a report: how it was made, or what it leaves out. */
struct pd_fact {
	const char *group; /* the object that it goes into, or NULL; add those of one together */
	const char *name;
	struct pd_value value;
};

struct pd_stacks;

struct pd_document {
	struct pd_job *job;
	const char *subject; /* the input's name, or the command's */
	struct pd_notes *notes;
	struct pd_capture *capture; /* NULL if it is about several, whose counts add up below */
	struct pd_read_counts read;
	struct pd_sample_counts totals;

	PD_VECTOR(struct pd_table *) tables; /* in the order to read them */
	/* The table that is all that CSV shows; NULL if the document just describes the capture. */
	struct pd_table *main;
	PD_VECTOR(struct pd_fact) facts;
	bool is_conversion; /* it stands for the capture, so JSON has all that it has for samples */
	const struct pd_stacks *stacks; /* someone else's, or NULL */
};

static inline struct pd_document pd_document_of(struct pd_capture *capture)
{
	return (struct pd_document){ .job = capture->job,
				     .subject = capture->name,
				     .notes = &capture->notes,
				     .capture = capture };
}

static inline struct pd_document pd_document_of_several(struct pd_job *job, const char *command)
{
	return (struct pd_document){ .job = job,
				     .subject = command,
				     .notes = &job->notes,
				     .totals.first_time = PD_NO_TIME };
}

#define pd_document_counts(document, stage)                                                        \
	((document)->capture ? &(document)->capture->stage : &(document)->stage)
#define pd_document_warn(document, ...) pd_warn((document)->job, (document)->notes, __VA_ARGS__)

/* @columns is NULL, or ends with a NULL name. */
struct pd_table *pd_document_add_table(struct pd_document *document, const char *title,
				       const struct pd_column *columns);
/* NULL if there is none. */
struct pd_table *pd_document_table(const struct pd_document *document, const char *name);
/* It replaces an earlier one of that name, unless it is absent. */
bool pd_document_add_fact(struct pd_document *document, const char *group, const char *name,
			  struct pd_value value);
/* Absent if there is none. */
struct pd_value pd_document_fact(const struct pd_document *document, const char *name);
void pd_document_free(struct pd_document *document);

/* Only before the first row. */
bool pd_table_add_columns(struct pd_table *table, const struct pd_column *columns,
			  struct pd_job *job);
/* The rows that are added next belong to it. */
bool pd_table_add_section(struct pd_table *table, const struct pd_name *heading,
			  struct pd_job *job);
/* The next one, row by row. */
bool pd_table_add_cell(struct pd_table *table, struct pd_value cell, struct pd_job *job);
/* @cells has one value per column. */
bool pd_table_add_row(struct pd_table *table, const struct pd_value *cells, struct pd_job *job);
void pd_table_drop_rows(struct pd_table *table);
/* The index of a column, or -1. */
int pd_table_column(const struct pd_table *table, const char *name);

static inline size_t pd_table_row_count(const struct pd_table *table)
{
	return table->row_count;
}

static inline struct pd_value pd_table_cell(const struct pd_table *table, size_t row, size_t column)
{
	return pd_column_cell(&table->cells.items[column], row);
}

/* The row after the last of @section. */
static inline size_t pd_section_end(const struct pd_table *table, const struct pd_section *section)
{
	return section + 1 < table->sections.items + table->sections.count
		       ? section[1].first_row
		       : pd_table_row_count(table);
}

/* The end of the calls from @first on that belong under @row. @table need not have any. */
static inline size_t pd_calls_end(const struct pd_table *table, size_t first, size_t row)
{
	while (table->calls && first < pd_table_row_count(table->calls) &&
	       pd_table_cell(table->calls, first, PD_CALL_ROW).number == row)
		first++;
	return first;
}

/* To six decimals, which keeps saved reports short. Absent if @divisor is 0. */
struct pd_value pd_ratio(double dividend, double divisor);
#define pd_percent(part, whole) pd_ratio(100 * (double)(part), (double)(whole))

/* Appends @value as people read it in a column of that kind; not escaped or made valid. */
bool pd_append_cell(struct pd_buffer *text, struct pd_value value, enum pd_column_kind kind,
		    struct pd_job *job);

/* Writes @number with commas between its thousands, and returns @text. */
const char *pd_group_digits(u64 number, char *text);
#define pd_grouped(number) pd_group_digits(number, (char[28]){ 0 })
