#include "writers/json/sample.h"

#include "format/base/digits.h"
#include "writers/json/tree.h"

#define write_literal(json, literal)                                                               \
	((json)->output->next = pd_put_literal(pd_output_room((json)->output), literal))

static void write_value(void *context, struct pd_value value);

static void write_list(struct pd_json_samples *json, struct pd_value list)
{
	write_literal(json, "[");
	for (u32 i = 0; i < list.size; i++) {
		pd_output_text(json->output, i ? "," : "");
		write_value(json, list.elements[i]);
	}
	write_literal(json, "]");
}

static void write_scalar(struct pd_json_samples *json, struct pd_value value)
{
	const char *quote = value.kind == PD_BYTES || value.kind == PD_HEX ? "\"" : "";

	json->scratch.count = 0;
	pd_append_value(&json->scratch, value, '.', json->output->job);
	pd_output_text(json->output, quote);
	pd_output_write(json->output, json->scratch.count || *quote ? pd_buffer_span(&json->scratch)
								    : pd_span_of("null"));
	pd_output_text(json->output, quote);
}

static void write_value(void *context, struct pd_value value)
{
	struct pd_json_samples *json = context;

	if (value.kind == PD_NAME)
		pd_output_write(json->output, pd_escaped(&json->names, value.name));
	else if (value.kind == PD_TEXT)
		pd_output_write(json->output, pd_escape_once(&json->names, pd_value_span(value)));
	else if (value.kind == PD_LIST)
		write_list(json, value);
	else
		write_scalar(json, value);
}

/* @key has its comma, quotes and colon. */
static inline void write_entry(struct pd_json_samples *json, const char *key, struct pd_value value)
{
	if (value.kind == PD_ABSENT)
		return;
	pd_output_text(json->output, key);
	write_value(json, value);
}

#define put_name(json, out, key, name)                                                             \
	pd_put_escaped((json)->output, pd_put_literal(out, key), pd_escaped(&(json)->names, name))

static inline char *put_frame(struct pd_json_samples *json, const struct pd_frame *frame, char *out)
{
	out = pd_put_literal(pd_put_hex(pd_put_literal(out, "{\"ip\":\""), frame->ip), "\"");
	if (frame->symbol)
		out = put_name(json, out, ",\"symbol\":", frame->symbol->name);
	if (frame->dso)
		out = put_name(json, out, ",\"dso\":", frame->dso->name);
	if (frame->dso && !frame->symbol)
		out = pd_put_literal(
			pd_put_hex(pd_put_literal(out, ",\"offset\":\""), frame->offset), "\"");
	if (frame->inlined)
		out = pd_put_literal(out, ",\"inlined\":true");
	if (frame->source) {
		out = put_name(json, out, ",\"file\":", frame->source->file);
		out = pd_put_unsigned(pd_put_literal(out, ",\"line\":"), frame->source->line);
	}
	return pd_put_literal(out, "},");
}

static void write_callchain(struct pd_json_samples *json, const struct pd_sample *sample)
{
	char *out = pd_put_literal(pd_output_room(json->output), "[");

	for (size_t i = 0; i < sample->depth; i++)
		out = put_frame(json, &sample->callchain[i], pd_output_room_at(json->output, out));
	json->output->next = pd_put_literal(out - (sample->depth > 0), "]");
}

/* For our own words, which need no escaping. */
static void write_word(struct pd_json_samples *json, const char *key, const char *word)
{
	if (!word)
		return;
	pd_output_text(json->output, key);
	write_literal(json, "\"");
	pd_output_text(json->output, word);
	write_literal(json, "\"");
}

static void write_branch(struct pd_json_samples *json, const struct pd_branch *branch)
{
	const struct pd_raw_branch *raw = &branch->raw;

	write_entry(json, "{\"from\":", pd_hex(raw->from));
	write_entry(json, ",\"to\":", pd_hex(raw->to));
	if (raw->mispredicted || raw->predicted)
		pd_output_text(json->output, raw->mispredicted ? ",\"mispredicted\":true"
							       : ",\"mispredicted\":false");
	write_entry(json, ",\"cycles\":", raw->cycles ? pd_unsigned(raw->cycles) : PD_NO_VALUE);
	pd_output_text(json->output, raw->in_transaction ? ",\"in_tx\":true" : "");
	pd_output_text(json->output, raw->aborted ? ",\"abort\":true" : "");
	write_word(json, ",\"type\":", pd_branch_type_name(raw));
	write_word(json, ",\"speculation\":", pd_branch_speculation_name(raw));
	write_word(json, ",\"privilege\":", pd_branch_privilege_name(raw));
	write_entry(json, ",\"from_symbol\":", pd_frame_symbol(&branch->from));
	write_entry(json, ",\"from_dso\":", pd_frame_dso(&branch->from));
	write_entry(json, ",\"to_symbol\":", pd_frame_symbol(&branch->to));
	write_entry(json, ",\"to_dso\":", pd_frame_dso(&branch->to));
}

static void write_branches(struct pd_json_samples *json, const struct pd_sample *sample)
{
	write_literal(json, "[");
	for (size_t i = 0; i < sample->branch_count; i++) {
		pd_output_text(json->output, i ? "," : "");
		write_branch(json, &sample->branches[i]);
		if (sample->raw.branch_counters.count)
			write_entry(json, ",\"counters\":",
				    pd_hex(pd_word(sample->raw.branch_counters, i)));
		write_literal(json, "}");
	}
	write_literal(json, "]");
}

static void write_data_src(struct pd_json_samples *json, const struct pd_memory_access *access)
{
	write_entry(json, "{\"raw\":", pd_hex(access->raw));
	for (int i = 0; i < PD_ACCESS_LABEL_COUNT && access->labels[i]; i++) {
		write_word(json, ",", pd_access_label_names[i]);
		write_entry(json, ":", pd_name_value(access->labels[i]));
	}
	write_literal(json, "}");
}

static void write_members(struct pd_json_samples *json, const struct pd_sample *sample,
			  enum pd_dynamic_group group)
{
	const struct pd_value *value = sample->dynamic_values[group];
	const char *separator = "";

	write_literal(json, "{");
	pd_for_each(name, &sample->sampled_event->dynamic_names[group]) {
		if (value->kind != PD_ABSENT) {
			write_entry(json, separator, pd_name_value(*name));
			write_entry(json, ":", *value);
			separator = ",";
		}
		value++;
	}
	write_literal(json, "}");
}

static void write_structure(void *json, const struct pd_field *field,
			    const struct pd_sample *sample)
{
	if (field->shape == PD_SHAPE_CALLCHAIN)
		write_callchain(json, sample);
	else if (field->shape == PD_SHAPE_BRANCHES)
		write_branches(json, sample);
	else if (field->shape == PD_SHAPE_DATA_SRC && sample->access)
		write_data_src(json, sample->access);
	else if (field->shape == PD_SHAPE_DYNAMIC)
		write_members(json, sample, field->group);
}

void pd_json_write_sample(struct pd_json_samples *json, const struct pd_sample *sample)
{
	struct pd_output *output = json->output;

	write_literal(json, "{");
	pd_write_line(&json->line, sample);
	if (output->next > output->buffer && output->next[-1] == ',')
		output->next--;
	*output->next++ = '}';
}

bool pd_json_samples_init(struct pd_json_samples *json, const struct pd_target *target)
{
	struct pd_job *job = target->capture->job;

	json->output = target->output;
	json->names = (struct pd_name_cache){ pd_json_escape, job, .job = job };
	return pd_line_writer_init(&json->line, target,
				   (struct pd_line_style){ true, ',', '.', &json->names,
							   write_value, write_structure, json });
}

void pd_json_samples_free(struct pd_json_samples *json)
{
	pd_line_writer_free(&json->line);
	pd_name_cache_free(&json->names);
	pd_buffer_free(&json->scratch);
}
