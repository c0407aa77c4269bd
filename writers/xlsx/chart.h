/* Bar charts of a page's own cells. */
#pragma once

#include "writers/xlsx/book.h"

struct pd_bar_chart {
	struct pd_span title;
	u32 first_row, last_row; /* as a spreadsheet numbers them */
	unsigned names, lengths; /* columns, from 0 */
};

/* Call when no page is open. */
void pd_add_chart(struct pd_book *book, struct pd_page *page, const struct pd_bar_chart *chart);
/* The part that says where the charts of @page are. */
void pd_print_drawing(struct pd_zip *zip, const struct pd_page *page);
