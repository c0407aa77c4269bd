/* A workbook whose rows wait in temporary files, so that memory does not grow with them. */
#pragma once

#include "writers/name_cache.h"
#include "writers/writer.h"
#include "writers/xlsx/library.h"

enum pd_style {
	PD_STYLE_TEXT,
	PD_STYLE_HEADER,
	PD_STYLE_INTEGER,
	PD_STYLE_COUNT,
	PD_STYLE_SECONDS,
	PD_STYLE_REAL,
	PD_STYLE_DECIMAL,
	PD_STYLE_PERCENT,
	PD_STYLE_CHANGE,
	PD_STYLES,
};

struct pd_book {
	const struct pd_target *target;
	struct pd_job *job;
	struct pd_xlsx_library lib;
	lxw_workbook *workbook;
	lxw_format *styles[PD_STYLES];
	int archive;		    /* a scratch file, which the library fills in at the end */
	struct pd_name_cache texts; /* as cells hold them, each with its NUL */
	struct pd_buffer scratch;
};

struct pd_book *pd_book_new(const struct pd_target *target);
void pd_book_free(struct pd_book *book);

/* NULL after a failure. */
lxw_worksheet *pd_book_add_sheet(struct pd_book *book, const char *name);
/* Makes the first @count sheets the last. */
void pd_book_move_to_end(struct pd_book *book, size_t count);
/* Whether the library's call went well; if not, it is the job's failure. */
bool pd_book_check(struct pd_book *book, lxw_error status);
/* Likewise for the rows written so far, whose failures the library overlooks. */
bool pd_book_check_rows(struct pd_book *book, const lxw_worksheet *sheet);
/* After this the book can only be freed. */
bool pd_book_write(struct pd_book *book, struct pd_output *output);

/* A pd_name_cache escape, whose context is the target: the text of a cell, with a NUL after it. */
bool pd_xlsx_escape(void *capture, struct pd_span text, struct pd_buffer *escaped);
/* Where that text must be split into runs. It is otherwise escaped, as XML cannot hold it. */
#define PD_XLSX_RUN_BREAK '\1'
