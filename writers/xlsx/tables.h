/* A document's tables as sheets. */
#pragma once

#include "writers/xlsx/book.h"

/* Whether it is a report's list, which gets a sheet of its own; the summary has the rest. */
bool pd_xlsx_is_list(const struct pd_document *document, const struct pd_table *table);
/* With a bar chart of the top rows of each section, if they are shares. */
bool pd_xlsx_add_list(struct pd_book *book, const struct pd_table *table, const char *title);
/* The other tables one below another, then each event's totals and the warnings. */
bool pd_xlsx_add_summary(struct pd_book *book, const struct pd_document *document);
