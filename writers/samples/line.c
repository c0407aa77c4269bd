#include "writers/samples/line.h"

#include "format/base/digits.h"
#include "writers/samples/step.h"

struct pd_line_plan {
	u64 sample_type;
	struct pd_step *end;
	struct pd_step steps[];
};

static PD_RARE struct pd_line_plan *make_plan(struct pd_line_writer *writer, u64 sample_type)
{
	struct pd_job *job = writer->output->job;
	struct pd_line_plan *plan = pd_arena_alloc(
		&writer->storage,
		sizeof(*plan) + writer->selection.list.count * sizeof(struct pd_step), job);

	if (!plan)
		return NULL;
	plan->sample_type = sample_type;
	plan->end = plan->steps;
	pd_for_each(selected, &writer->selection.list) {
		bool is_recorded = pd_field_is_recorded(selected->field, sample_type);

		if (!is_recorded && writer->style.is_json)
			continue;
		struct pd_step *step = plan->end++;

		*step = (struct pd_step){ pd_put_any_field, step + 1, selected,
					  .is_recorded = is_recorded };
		if (writer->style.is_json)
			step->key = pd_escaped(writer->style.names, selected->name);
	}
	pd_choose_fast_fields(plan->steps, plan->end, sample_type);
	return !pd_failed(job) && pd_hash_put(&writer->plans, sample_type, 0, plan, job) ? plan
											 : NULL;
}

static inline char *put_key(struct pd_line_writer *writer, const struct pd_step *step, char *out)
{
	if (!step->key.size)
		return out;
	out = pd_put_escaped(writer->output, out, step->key);
	*out = ':';
	return out + 1;
}

static inline char *put_value(struct pd_line_writer *writer, struct pd_value value, char *out)
{
	const struct pd_line_style *style = &writer->style;

	if (value.kind == PD_NAME)
		return pd_put_escaped(writer->output, out, pd_escaped(style->names, value.name));
	if (value.kind == PD_UNSIGNED || (value.kind == PD_SIGNED && value.signed_number >= 0))
		return pd_put_unsigned(out, value.number);
	if (value.kind == PD_HEX)
		return pd_put_hex_value(writer, out, value.number);
	if (value.kind == PD_SECONDS)
		return pd_put_seconds(out, value.signed_number, style->decimal_point);
	writer->output->next = out;
	style->write_rare_value(style->context, value);
	return pd_output_room(writer->output);
}

static char *put_structure(struct pd_line_writer *writer, const struct pd_step *step,
			   const struct pd_sample *sample, char *out)
{
	writer->output->next = put_key(writer, step, out);
	writer->style.write_structure(writer->style.context, step->selected->field, sample);
	return pd_output_room(writer->output);
}

static inline bool is_structure(const struct pd_step *step, const struct pd_sample *sample)
{
	const struct pd_field *field = step->selected->field;

	return !field->get && !step->selected->member &&
	       (field->shape != PD_SHAPE_DYNAMIC || sample->dynamic_values[field->group]);
}

char *pd_put_any_field(struct pd_line_writer *writer, struct pd_step *step,
		       const struct pd_sample *sample, char *out)
{
	const struct pd_selected *selected = step->selected;
	struct pd_value value = selected->member ? pd_member_value(selected, sample)
				: step->is_recorded && selected->field->get
					? selected->field->get(sample)
					: PD_NO_VALUE;

	if (value.kind != PD_ABSENT)
		out = put_value(writer, value, put_key(writer, step, out));
	else if (is_structure(step, sample))
		out = put_structure(writer, step, sample, out);
	else if (writer->style.is_json)
		return out;
	return pd_end_field(writer, out);
}

void pd_write_line(struct pd_line_writer *writer, const struct pd_sample *sample)
{
	struct pd_output *output = writer->output;

	if (!writer->plan || writer->plan->sample_type != sample->recorded) {
		writer->plan = pd_hash_get(&writer->plans, sample->recorded, 0);
		if (!writer->plan && !(writer->plan = make_plan(writer, sample->recorded))) {
			pd_output_char(output, writer->style.separator);
			return;
		}
	}
	char *out = output->next;

	for (struct pd_step *step = writer->plan->steps, *end = writer->plan->end; step < end;
	     step = step->next)
		out = step->put(writer, step, sample, pd_output_room_at(output, out));
	output->next = out;
}

bool pd_line_writer_init(struct pd_line_writer *writer, const struct pd_target *target,
			 struct pd_line_style style)
{
	writer->style = style;
	writer->output = target->output;
	writer->task_texts = pd_task_texts_new(target->output->job);
	return writer->task_texts && pd_select_fields(&writer->selection, target, !style.is_json);
}

void pd_line_writer_free(struct pd_line_writer *writer)
{
	pd_selection_free(&writer->selection);
	pd_hash_free(&writer->plans);
	pd_arena_free(&writer->storage);
	pd_free(writer->task_texts);
}
