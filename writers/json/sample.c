#include "writers/json/sample.h"

#include "format/base/digits.h"
#include "writers/json/tree.h"

#define write_literal(json, literal)                                                               \
	((json)->output->next = pd_put_literal(pd_output_room((json)->output), literal))

static void write_name(struct pd_json_samples *json, const struct pd_name *name)
{
	pd_output_write(json->output, pd_escaped(&json->names, name));
}

static void write_hex(struct pd_json_samples *json, u64 number)
{
	char *out = pd_output_room(json->output);

	*out++ = '"';
	out = pd_put_hex(out, number);
	*out++ = '"';
	json->output->next = out;
}

static inline void write_value(struct pd_json_samples *json, struct pd_value value);

static void write_rare_value(struct pd_json_samples *json, struct pd_value value)
{
	if (value.kind == PD_TEXT) {
		pd_output_write(json->output, pd_escape_once(&json->names, pd_value_span(value)));
	} else if (value.kind == PD_LIST) {
		write_literal(json, "[");
		for (u32 i = 0; i < value.size; i++) {
			pd_output_text(json->output, i ? "," : "");
			write_value(json, value.elements[i]);
		}
		write_literal(json, "]");
	} else {
		const char *quote = value.kind == PD_BYTES ? "\"" : "";

		json->scratch.count = 0;
		pd_append_value(&json->scratch, value, '.', json->output->error);
		pd_output_text(json->output, quote);
		pd_output_write(json->output, json->scratch.count || *quote
						      ? pd_buffer_span(&json->scratch)
						      : pd_span_of("null"));
		pd_output_text(json->output, quote);
	}
}

static inline void write_value(struct pd_json_samples *json, struct pd_value value)
{
	if (value.kind == PD_NAME)
		write_name(json, value.name);
	else if (value.kind == PD_UNSIGNED)
		json->output->next = pd_put_unsigned(pd_output_room(json->output), value.number);
	else if (value.kind == PD_SIGNED)
		json->output->next =
			pd_put_signed(pd_output_room(json->output), value.signed_number);
	else if (value.kind == PD_HEX)
		write_hex(json, value.number);
	else
		write_rare_value(json, value);
}

/* @key has its comma, quotes and colon. */
static inline void write_entry(struct pd_json_samples *json, const char *key, struct pd_value value)
{
	if (value.kind == PD_ABSENT)
		return;
	pd_output_text(json->output, key);
	write_value(json, value);
}

static void write_frame(struct pd_json_samples *json, const struct pd_frame *frame)
{
	write_entry(json, "{\"ip\":", pd_hex(frame->ip));
	write_entry(json, ",\"symbol\":", pd_frame_symbol(frame));
	write_entry(json, ",\"dso\":", pd_frame_dso(frame));
	if (frame->object && !frame->symbol)
		write_entry(json, ",\"offset\":", pd_hex(frame->offset));
	if (frame->inlined)
		write_literal(json, ",\"inlined\":true");
	if (frame->source) {
		write_entry(json, ",\"file\":", pd_name_value(frame->source->file));
		write_entry(json, ",\"line\":", pd_unsigned(frame->source->line));
	}
	write_literal(json, "}");
}

static void write_callchain(struct pd_json_samples *json, const struct pd_sample *sample)
{
	write_literal(json, "[");
	for (size_t i = 0; i < sample->depth; i++) {
		if (i)
			write_literal(json, ",");
		write_frame(json, &sample->callchain[i]);
	}
	write_literal(json, "]");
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
			  enum pd_member_group group)
{
	const struct pd_value *value = sample->members[group];
	const char *separator = "";

	write_literal(json, "{");
	pd_for_each(name, &sample->sampled_event->members[group]) {
		if (value->kind != PD_ABSENT) {
			write_entry(json, separator, pd_name_value(*name));
			write_entry(json, ":", *value);
			separator = ",";
		}
		value++;
	}
	write_literal(json, "}");
}

static void write_structure(struct pd_json_samples *json, const struct pd_field *field,
			    const struct pd_sample *sample)
{
	if (field->shape == PD_SHAPE_CALLCHAIN)
		write_callchain(json, sample);
	else if (field->shape == PD_SHAPE_BRANCHES)
		write_branches(json, sample);
	else if (field->shape == PD_SHAPE_DATA_SRC)
		write_data_src(json, sample->access);
	else
		write_members(json, sample, field->group);
}

static void write_key(struct pd_json_samples *json, const struct pd_json_step *step, char *opener)
{
	pd_output_char(json->output, *opener);
	pd_output_write(json->output, step->key);
	pd_output_char(json->output, ':');
	*opener = ',';
}

static void plan_for(struct pd_json_samples *json, u64 sample_type)
{
	json->planned_type = sample_type;
	json->plan.count = 0;
	pd_for_each(selected, &json->selection.list)
		if (pd_field_is_recorded(selected->field, sample_type))
			json->plan.items[json->plan.count++] =
				(struct pd_json_step){ selected,
						       pd_escaped(&json->names, selected->name) };
}

void pd_json_write_sample(struct pd_json_samples *json, const struct pd_sample *sample)
{
	char opener = '{';

	if (json->planned_type != sample->recorded)
		plan_for(json, sample->recorded);
	pd_for_each(step, &json->plan) {
		const struct pd_field *field = step->selected->field;

		if (field->get || step->selected->member) {
			struct pd_value value = pd_selected_value(step->selected, sample);

			if (value.kind == PD_ABSENT)
				continue;
			write_key(json, step, &opener);
			write_value(json, value);
		} else if (field->shape != PD_SHAPE_MEMBERS || sample->members[field->group]) {
			write_key(json, step, &opener);
			write_structure(json, field, sample);
		}
	}
	if (opener == '{')
		write_literal(json, "{");
	write_literal(json, "}");
}

bool pd_json_samples_init(struct pd_json_samples *json, const struct pd_write_job *job)
{
	struct pd_error *error = job->capture->error;

	json->output = job->output;
	json->names = (struct pd_name_cache){ pd_json_escape, error, .error = error };
	if (!pd_select_fields(&json->selection, job, false) ||
	    !pd_reserve(&json->plan, json->selection.list.count, error))
		return false;
	plan_for(json, 0);
	return true;
}

void pd_json_samples_free(struct pd_json_samples *json)
{
	pd_selection_free(&json->selection);
	pd_name_cache_free(&json->names);
	pd_buffer_free(&json->scratch);
	free(json->plan.items);
}
