/* Tables, and the document of several that an analyzer hands to any table writer. */
#pragma once

#include "format/model/capture.h"
#include "format/model/value.h"

struct pd_column {
	const char *name;  /* for programs */
	const char *label; /* for people */
};

struct pd_table {
	const char *title; /* or NULL */
	bool headless;	   /* people need no column labels for it */
	PD_VECTOR(struct pd_column) columns;
	PD_VECTOR(struct pd_value) cells; /* row by row */
};

/* It starts zeroed but for @capture, whose names the cells use. */
struct pd_document {
	struct pd_capture *capture;
	PD_VECTOR(struct pd_table *) tables;
};

/* @columns ends with a NULL name. */
struct pd_table *pd_document_add_table(struct pd_document *document, const char *title,
				       const struct pd_column *columns);
void pd_document_free(struct pd_document *document);

/* @cells has one value per column. */
bool pd_table_add_row(struct pd_table *table, const struct pd_value *cells, struct pd_error *error);

static inline size_t pd_table_row_count(const struct pd_table *table)
{
	return table->columns.count ? table->cells.count / table->columns.count : 0;
}

static inline struct pd_value *pd_table_row(const struct pd_table *table, size_t row)
{
	return table->cells.items + row * table->columns.count;
}
