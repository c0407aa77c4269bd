/* The text that getters put together from the parts of a sample. */
#pragma once

#include "format/model/sample.h"
#include "format/model/wall_clock.h"

#include <regex.h>

/* What getters keep between calls, for one user of fields. It starts zeroed but for @job. */
struct pd_field_context {
	struct pd_job *job;
	u64 interval; /* of "elapsed" as a sort key; 0 leaves times as they are */
	struct pd_wall_clock clock;
	const char *parent_pattern; /* or NULL for perf's */
	regex_t parents;
	bool has_parents;
	struct pd_buffer text;
	struct pd_hash names; /* those made so far, by what they were made from */
};

void pd_field_context_free(struct pd_field_context *context);

enum pd_place_form {
	PD_SYMBOL_AND_OFFSET, /* "main+0x10" */
	PD_SYMBOL_AND_RANGE,  /* "main+0x10..0x24", with the start in the number's upper half */
	PD_FILE_AND_LINE,     /* "main.c:12" */
	PD_FILE_ALONE,
};

/* These give names, each of which is made only once. @word must be a constant. */
struct pd_value pd_word_name(struct pd_field_context *context, const char *word);
struct pd_value pd_place_name(struct pd_field_context *context, enum pd_place_form form,
			      const struct pd_name *name, u64 number);

/* Outermost first and joined by ';', as flame graph tools have it. */
struct pd_value pd_callchain_text(struct pd_field_context *context, const struct pd_sample *sample);
/* FROM/TO/PREDICTION/CYCLES, newest first. */
struct pd_value pd_branches_text(struct pd_field_context *context, const struct pd_sample *sample);
/* "name=value name=value", without the fields that all tracepoints have. */
struct pd_value pd_members_text(struct pd_field_context *context, const struct pd_sample *sample,
				enum pd_dynamic_group group);
/* Appends the same, for a sample that has such values. */
void pd_append_members(struct pd_buffer *text, const struct pd_sample *sample,
		       enum pd_dynamic_group group, struct pd_job *job);
