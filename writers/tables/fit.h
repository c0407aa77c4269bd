/* How wide a table's columns are, and how they give way to a narrow terminal. */
#pragma once

#include "format/model/table.h"

#define PD_COLUMN_GAP 2
#define PD_LABEL_ROW SIZE_MAX /* as the index of a row: the line with the labels */

struct pd_column_fit {
	size_t width;	    /* 0 if it is not shown */
	size_t least_width; /* below which it would say nothing, or something wrong */
	bool is_numeric;
	bool lacks_room;
};

/* Leaves a cell's printable text in @shown. It starts zeroed but for @job. */
struct pd_cell_text {
	struct pd_job *job;
	struct pd_buffer shown, spare;
};

/* Returns how many columns of a terminal it takes. */
size_t pd_cell_text_set(struct pd_cell_text *text, struct pd_value value, enum pd_column_kind kind);
/* Cuts it to fit @width, sparing a function's own name, and returns what it then takes. */
size_t pd_cell_text_cut(struct pd_cell_text *text, size_t width);
void pd_cell_text_free(struct pd_cell_text *text);

/* One for each column, for the caller to free. @room is 0 if there is no limit. */
struct pd_column_fit *pd_fit_columns(const struct pd_table *table, size_t room,
				     struct pd_cell_text *text);
