/* A sample as a row of flat cells, for CSV and spreadsheets. */
#pragma once

#include "writers/samples/selection.h"

/* The most that Excel and LibreOffice hold on one sheet, the header included. */
#define PD_SHEET_ROWS 1048576

/* A callchain, branch stack or data_src as one value, whose text is kept in @scratch. */
struct pd_value pd_flatten(const struct pd_field *field, const struct pd_sample *sample,
			   struct pd_buffer *scratch);

static inline struct pd_value pd_cell_value(const struct pd_selected *column,
					    const struct pd_sample *sample,
					    struct pd_buffer *scratch)
{
	return column->field->get || column->member ? pd_selected_value(column, sample)
						    : pd_flatten(column->field, sample, scratch);
}
