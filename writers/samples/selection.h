/* Which fields of each sample are written, and in what order. */
#pragma once

#include "format/model/field.h"
#include "writers/writer.h"

struct pd_selected {
	const struct pd_name *name;
	const struct pd_field *field;
	/* One of the field's members, or a label's value; NULL for the whole field. */
	const struct pd_name *member;
};

struct pd_selection {
	PD_VECTOR(struct pd_selected) list;
	unsigned parts; /* of enum pd_sample_part */
};

/* @selection starts zeroed. As columns, a field with members becomes one column for each. */
bool pd_select_fields(struct pd_selection *selection, const struct pd_target *target,
		      bool as_columns);
void pd_selection_free(struct pd_selection *selection);

struct pd_value pd_member_value(const struct pd_selected *selected, const struct pd_sample *sample);

/* The value of a scalar field, a member or a label. */
static inline struct pd_value pd_selected_value(const struct pd_selected *selected,
						const struct pd_sample *sample)
{
	return selected->member ? pd_member_value(selected, sample)
				: pd_field_value(selected->field, sample);
}
