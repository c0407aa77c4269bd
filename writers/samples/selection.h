/* Which fields of each sample are written, and in what order. */
#pragma once

#include "format/model/field.h"
#include "writers/writer.h"

/* The most that Excel and LibreOffice hold on one sheet, the header included. */
#define PD_SHEET_ROWS 1048576

#define PD_LEADING_COLUMNS "elapsed,timestamp,event,period,cpu,pid,tid,comm,cpumode,ip,symbol,dso"

struct pd_selection {
	PD_VECTOR(struct pd_field_ref) list;
	unsigned parts;			 /* of enum pd_sample_part */
	struct pd_field_context context; /* for a writer with one thread */
};

/* @selection starts zeroed. As columns, a field with members becomes one column for each. */
bool pd_select_fields(struct pd_selection *selection, const struct pd_target *target,
		      bool as_columns);
void pd_selection_free(struct pd_selection *selection);

/* A text lasts until the next call with the same @context. */
static inline struct pd_value pd_cell_value(struct pd_field_context *context,
					    const struct pd_field_ref *column,
					    const struct pd_sample *sample)
{
	struct pd_site site = pd_site_of(sample);

	return pd_field_value(column, context, &site);
}
