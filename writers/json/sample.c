#include "writers/json/sample.h"

#include "format/base/digits.h"
#include "writers/samples/members.h"

/* Frames are most of the text of most captures, so they bypass the emitter's bookkeeping. */
#define put_name(json, out, key, name)                                                             \
	pd_put_escaped((json)->output, pd_put_literal(out, key), pd_escaped(&(json)->names, name))

static inline char *put_frame(struct pd_json *json, const struct pd_frame *frame, char *out)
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

static void write_callchain(struct pd_json *json, const struct pd_sample *sample)
{
	char *out = pd_put_literal(pd_output_room(json->output), "[");

	for (size_t i = 0; i < sample->depth; i++)
		out = put_frame(json, &pd_callchain(sample)[i],
				pd_output_room_at(json->output, out));
	json->output->next = pd_put_literal(out - (sample->depth > 0), "]");
}

static void write_branches(struct pd_json *json, const struct pd_sample *sample)
{
	struct pd_value value;

	pd_json_open(json, NULL, "[]");
	for (size_t i = 0; i < sample->details->branch_count; i++) {
		struct pd_site site = { sample, .branch = &sample->details->branches[i] };

		pd_json_open(json, NULL, "{}");
		for (const struct pd_member *member = pd_branch_members; member->name; member++) {
			member->get(&site, 1, &value);
			if (value.kind != PD_ABSENT)
				pd_json_add(json, member->name, value);
		}
		pd_json_close(json);
	}
	pd_json_close(json);
}

static void write_data_src(struct pd_json_samples *samples, const struct pd_memory_access *access)
{
	struct pd_json *json = &samples->json;
	char *out = pd_put_literal(pd_output_room(json->output), "{\"raw\":\"");

	out = pd_put_literal(pd_put_hex(out, access->raw), "\"");
	for (int i = 0; i < PD_ACCESS_LABEL_COUNT; i++)
		if (access->labels[i])
			out = put_name(json, put_name(json, out, ",", samples->label_keys[i]), ":",
				       access->labels[i]);
	json->output->next = pd_put_literal(out, "}");
}

static void write_dynamic_fields(struct pd_json *json, const struct pd_sample *sample,
				 enum pd_dynamic_group group)
{
	const struct pd_value *value = sample->details->dynamic_values[group];

	pd_json_open(json, NULL, "{}");
	pd_for_each(name, &sample->sampled_event->dynamic_names[group])
		pd_json_add_foreign(json, pd_name_value(*name), *value++);
	pd_json_close(json);
}

static void write_structure(void *context, const struct pd_field *field,
			    const struct pd_sample *sample)
{
	struct pd_json_samples *samples = context;
	struct pd_json *json = &samples->json;

	if (field->shape == PD_SHAPE_CALLCHAIN)
		write_callchain(json, sample);
	else if (field->shape == PD_SHAPE_BRANCHES)
		write_branches(json, sample);
	else if (field->shape == PD_SHAPE_DATA_SRC && sample->details->access)
		write_data_src(samples, sample->details->access);
	else if (field->shape == PD_SHAPE_DYNAMIC)
		write_dynamic_fields(json, sample, field->members);
}

static void write_value(void *samples, struct pd_value value)
{
	pd_json_write_value(&((struct pd_json_samples *)samples)->json, value);
}

void pd_json_write_sample(struct pd_json_samples *samples, const struct pd_sample *sample)
{
	struct pd_output *output = samples->json.output;

	pd_output_char(output, '{');
	pd_write_line(&samples->line, sample);
	if (output->next > output->buffer && output->next[-1] == ',')
		output->next--;
	*output->next++ = '}';
}

bool pd_json_samples_init(struct pd_json_samples *samples, const struct pd_target *target)
{
	struct pd_line_style style = { .is_json = true,
				       .separator = ',',
				       .decimal_point = '.',
				       .names = &samples->json.names,
				       .write_rare_value = write_value,
				       .write_structure = write_structure,
				       .context = samples };

	pd_json_init(&samples->json, target->output, 0);
	for (int i = 0; i < PD_ACCESS_LABEL_COUNT; i++)
		if (!(samples->label_keys[i] =
			      pd_intern_text(target->job, pd_access_label_names[i])))
			return false;
	return pd_line_writer_init(&samples->line, target, style);
}

void pd_json_samples_free(struct pd_json_samples *samples)
{
	pd_line_writer_free(&samples->line);
	pd_json_free(&samples->json);
}
