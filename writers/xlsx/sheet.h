/* Typed cells, row after row, on as many worksheets as they need. */
#pragma once

#include "writers/xlsx/book.h"

/* It starts zeroed but for @book and @title. Failures are left in the job. */
struct pd_sheet {
	struct pd_book *book;
	const char *title;
	/* A header that stays in view, has filters and opens every worksheet; or none. */
	PD_VECTOR(const char *) header;
	struct pd_page *page; /* the current one */
	unsigned pages;
	u32 rows; /* on that page, with the current one */
	unsigned column;
};

/* Call after filling in the header. A book has one open sheet at a time. */
bool pd_sheet_begin(struct pd_sheet *sheet);
bool pd_sheet_add_row(struct pd_sheet *sheet);
/* These fill the row from the left. */
void pd_sheet_add_cell(struct pd_sheet *sheet, struct pd_value value, enum pd_column_kind kind);
void pd_sheet_add_heading(struct pd_sheet *sheet, const char *text);
bool pd_sheet_end(struct pd_sheet *sheet);
void pd_sheet_free(struct pd_sheet *sheet);

/* Whether it is a report's list, which gets a sheet of its own; the summary has the rest. */
bool pd_xlsx_is_list(const struct pd_document *document, const struct pd_table *table);
/* With a bar chart of the top rows of each section, if they are shares. */
bool pd_xlsx_add_list(struct pd_book *book, const struct pd_table *table, const char *title);
/* The other tables one below another, then each event's totals and the warnings. */
bool pd_xlsx_add_summary(struct pd_book *book, const struct pd_document *document);
