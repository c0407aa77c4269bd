#include "writers/samples/line.h"

#include "format/base/digits.h"

#define TASK_TEXTS 256
#define TASK_TEXT_SIZE 192

struct step {
	struct pd_value (*get)(const struct pd_sample *sample); /* NULL unless a recorded scalar */
	const struct pd_selected *selected;
	struct pd_span key;  /* in JSON */
	unsigned task_steps; /* how many steps from this one on depend only on the task */
};

struct pd_line_plan {
	u64 sample_type;
	size_t count;
	struct step steps[];
};

/* The text that a run of steps gave for a thread, on a CPU, in a mode, for an event. */
struct pd_task_text {
	const struct step *first_step;
	const struct pd_name *event, *comm;
	u32 event_index;
	s32 pid, tid, cpu;
	u16 cpumode, size;
	u8 text[TASK_TEXT_SIZE];
};

static bool depends_only_on_task(const struct pd_selected *selected, u64 sample_type)
{
	const struct pd_field *field = selected->field;

	if (!strcmp(field->name, "period"))
		return !(sample_type & (PD_SAMPLE_PERIOD | PD_SAMPLE_READ));
	return field->recorded_by == PD_SAMPLE_TID || field->recorded_by == PD_SAMPLE_CPU ||
	       !strcmp(field->name, "event") || !strcmp(field->name, "cpumode");
}

static const struct pd_line_plan *make_plan(struct pd_line_writer *writer, u64 sample_type)
{
	struct pd_error *error = writer->output->error;
	struct pd_line_plan *plan = pd_arena_alloc(
		&writer->storage,
		sizeof(*plan) + writer->selection.list.count * sizeof(struct step), error);
	struct step *run = NULL;

	if (!plan)
		return NULL;
	plan->sample_type = sample_type;
	pd_for_each(selected, &writer->selection.list) {
		bool is_recorded = pd_field_is_recorded(selected->field, sample_type);

		if (!is_recorded && writer->style.is_json)
			continue;
		struct step *step = &plan->steps[plan->count++];

		*step = (struct step){ is_recorded && !selected->member ? selected->field->get
									: NULL,
				       .selected = selected };
		if (writer->style.is_json)
			step->key = pd_escaped(writer->style.names, selected->name);
		run = !depends_only_on_task(selected, sample_type) ? NULL : run ? run : step;
		if (run)
			run->task_steps++;
	}
	return !pd_failed(error) && pd_hash_put(&writer->plans, sample_type, 0, plan, error) ? plan
											     : NULL;
}

static inline char *put_key(struct pd_line_writer *writer, const struct step *step, char *out)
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
	if (value.kind == PD_HEX) {
		*out = '"';
		out = pd_put_hex(out + style->is_json, value.number);
		*out = '"';
		return out + style->is_json;
	}
	if (value.kind == PD_SECONDS)
		return pd_put_seconds(out, value.signed_number, style->decimal_point);
	writer->output->next = out;
	style->write_rare_value(style->context, value);
	return pd_output_room(writer->output);
}

static char *put_structure(struct pd_line_writer *writer, const struct step *step,
			   const struct pd_sample *sample, char *out)
{
	writer->output->next = put_key(writer, step, out);
	writer->style.write_structure(writer->style.context, step->selected->field, sample);
	return pd_output_room(writer->output);
}

static inline bool is_structure(const struct step *step, const struct pd_sample *sample)
{
	const struct pd_field *field = step->selected->field;

	return !field->get && !step->selected->member &&
	       (field->shape != PD_SHAPE_MEMBERS || sample->members[field->group]);
}

static inline __attribute__((always_inline)) char *put_step(struct pd_line_writer *writer,
							    const struct step *step,
							    const struct pd_sample *sample,
							    char *out)
{
	struct pd_value value = step->get		 ? step->get(sample)
				: step->selected->member ? pd_member_value(step->selected, sample)
							 : PD_NO_VALUE;

	if (value.kind == PD_ABSENT && writer->style.is_json && !is_structure(step, sample))
		return out;
	out = pd_output_room_at(writer->output, out);
	if (value.kind != PD_ABSENT)
		out = put_value(writer, value, put_key(writer, step, out));
	else if (is_structure(step, sample))
		out = put_structure(writer, step, sample, out);
	*out = writer->style.separator;
	return out + 1;
}

static __attribute__((noinline)) char *put_task_afresh(struct pd_line_writer *writer,
						       const struct step *first,
						       const struct pd_sample *sample,
						       struct pd_task_text *known, char *out)
{
	const struct pd_sample_id *id = &sample->raw.id;
	u64 flushed = writer->output->flushed;
	const char *start = out;

	for (const struct step *step = first; step < first + first->task_steps; step++)
		out = put_step(writer, step, sample, out);
	if (flushed == writer->output->flushed && out - start <= TASK_TEXT_SIZE) {
		*known = (struct pd_task_text){ first,
						sample->event->name,
						sample->comm,
						sample->event->index,
						id->pid,
						id->tid,
						id->cpu,
						sample->frame.cpumode,
						.size = (u16)(out - start) };
		memcpy(known->text, start, known->size);
	}
	return out;
}

static inline char *put_task(struct pd_line_writer *writer, const struct step *first,
			     const struct pd_sample *sample, char *out)
{
	const struct pd_sample_id *id = &sample->raw.id;
	u32 mixed = ((u32)id->tid ^ (u32)id->cpu << 20 ^ sample->event->index << 14) +
		    (u32)(first - writer->plan->steps) * 1021 + sample->frame.cpumode * 509U;
	struct pd_task_text *known =
		&writer->task_texts[mixed * 0x9e3779b1 / (UINT32_MAX / TASK_TEXTS + 1)];

	out = pd_output_room_at(writer->output, out);
	if (known->first_step != first || known->tid != id->tid || known->cpu != id->cpu ||
	    known->cpumode != sample->frame.cpumode || known->event != sample->event->name ||
	    known->event_index != sample->event->index || known->comm != sample->comm ||
	    known->pid != id->pid)
		return put_task_afresh(writer, first, sample, known, out);
	return pd_put_padded(out, (struct pd_span){ known->text, known->size });
}

void pd_write_line(struct pd_line_writer *writer, const struct pd_sample *sample)
{
	if (!writer->plan || writer->plan->sample_type != sample->recorded) {
		writer->plan = pd_hash_get(&writer->plans, sample->recorded, 0);
		if (!writer->plan && !(writer->plan = make_plan(writer, sample->recorded))) {
			pd_output_char(writer->output, writer->style.separator);
			return;
		}
	}
	char *out = writer->output->next;

	for (const struct step *step = writer->plan->steps, *end = step + writer->plan->count;
	     step < end;) {
		if (step->task_steps) {
			out = put_task(writer, step, sample, out);
			step += step->task_steps;
		} else {
			out = put_step(writer, step++, sample, out);
		}
	}
	writer->output->next = out;
}

bool pd_line_writer_init(struct pd_line_writer *writer, const struct pd_write_job *job,
			 struct pd_line_style style)
{
	writer->style = style;
	writer->output = job->output;
	writer->task_texts = pd_alloc(TASK_TEXTS, sizeof(*writer->task_texts), job->output->error);
	return writer->task_texts && pd_select_fields(&writer->selection, job, !style.is_json);
}

void pd_line_writer_free(struct pd_line_writer *writer)
{
	pd_selection_free(&writer->selection);
	pd_hash_free(&writer->plans);
	pd_arena_free(&writer->storage);
	free(writer->task_texts);
}
