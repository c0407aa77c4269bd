/* One field's part in the plan for a line. */
#pragma once

#include "format/base/digits.h"
#include "writers/samples/line.h"

struct pd_step;

/* Writes at @out, a place in the output's room, and returns the place after the separator. */
typedef char *pd_step_function(struct pd_line_writer *writer, struct pd_step *step,
			       const struct pd_sample *sample, char *out);

struct pd_step {
	pd_step_function *put;
	struct pd_step *next; /* the first after those that @put stands for */
	const struct pd_selected *selected;
	bool is_recorded;
	struct pd_span key; /* in JSON */

	/* A shortcut's unchanging text, such as a key or a time's first digits. */
	char lead[32];
	size_t lead_size;
	u64 lead_time; /* the earliest time that has those digits */
};

/* In quotes, in JSON. */
static inline char *pd_put_hex_value(const struct pd_line_writer *writer, char *out, u64 value)
{
	size_t quotes = writer->style.is_json;

	*out = '"';
	out = pd_put_hex(out + quotes, value);
	*out = '"';
	return out + quotes;
}

static inline char *pd_end_field(const struct pd_line_writer *writer, char *out)
{
	*out = writer->style.separator;
	return out + 1;
}

/* Right for any field. */
pd_step_function pd_put_any_field;

/* Gives quicker functions to some of the steps up to @end, which so far have pd_put_any_field(). */
void pd_choose_fast_fields(struct pd_step *first, struct pd_step *end, u64 sample_type);
/* For the writer's @task_texts. */
struct pd_task_text *pd_task_texts_new(struct pd_job *job);
