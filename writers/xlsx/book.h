/* A workbook whose rows wait in a temporary file, so that memory does not grow with them. */
#pragma once

#include "writers/xlsx/strings.h"

#define PD_MOST_CHARTS 8

enum pd_style {
	PD_STYLE_PLAIN,
	PD_STYLE_TEXT,
	PD_STYLE_HEADER,
	PD_STYLE_INTEGER,
	PD_STYLE_COUNT,
	PD_STYLE_SECONDS,
	PD_STYLE_DECIMAL,
	PD_STYLE_PERCENT,
	PD_STYLE_CHANGE,
	PD_STYLES,
};

/* A worksheet. What stands before its rows depends on them, so it is written last. */
struct pd_page {
	const char *title; /* one of our own, which needs no escaping */
	char name[32];	   /* that, with a number if an earlier page has it too */
	struct pd_zip_piece cells;
	u32 rows;		   /* up to the last that has a cell */
	unsigned columns;	   /* likewise */
	unsigned filtered_columns; /* of a header that stays in view; or 0 */
	u32 filtered_rows;	   /* with that header */
	PD_VECTOR(u8) widths;	   /* in characters, or 0 for the default */
	unsigned chart_count;	   /* they stand one below another, right of the columns */
	struct pd_zip_piece charts[PD_MOST_CHARTS];
};

struct pd_book {
	const struct pd_target *target;
	struct pd_job *job;
	struct pd_zip zip;
	struct pd_strings strings;
	PD_VECTOR(struct pd_page *) pages;
	struct pd_buffer scratch;
};

struct pd_book *pd_book_new(const struct pd_target *target);
void pd_book_free(struct pd_book *book);

/* The book owns it. NULL after a failure. */
struct pd_page *pd_book_add_page(struct pd_book *book, const char *title);
/* Makes the first @count pages the last. */
void pd_book_move_to_end(struct pd_book *book, size_t count);
/* After this the book can only be freed. */
bool pd_book_write(struct pd_book *book);
