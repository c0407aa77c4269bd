/*
 * A sample's selected fields as a line of text: the hot path of JSON and CSV. What can be decided
 * per event is decided once, in a plan, and what stays the same for a thread is remembered as text.
 */
#pragma once

#include "writers/name_cache.h"
#include "writers/samples/selection.h"

/* What differs between the formats. The callbacks write to the output in the usual way. */
struct pd_line_style {
	bool is_json; /* keys before values, quotes around hex, and nothing for what is absent */
	char separator, decimal_point;
	struct pd_name_cache *names;
	void (*write_rare_value)(void *context, struct pd_value value);
	void (*write_structure)(void *context, const struct pd_field *field,
				const struct pd_sample *sample);
	void *context;
};

/* It starts zeroed. */
struct pd_line_writer {
	struct pd_line_style style;
	struct pd_output *output;
	struct pd_selection selection;
	struct pd_hash plans;	   /* by sample_type */
	struct pd_line_plan *plan; /* the last that was used */
	struct pd_task_text *task_texts;
	struct pd_arena storage;
};

bool pd_line_writer_init(struct pd_line_writer *writer, const struct pd_target *target,
			 struct pd_line_style style);
void pd_line_writer_free(struct pd_line_writer *writer);
/* Each field is followed by the separator. The last is left in the output's buffer, to replace. */
void pd_write_line(struct pd_line_writer *writer, const struct pd_sample *sample);
