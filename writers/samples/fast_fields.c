/* Quicker ways to write the fields that nearly every line has. They give the same text. */
#include "format/base/digits.h"
#include "writers/samples/step.h"

#define TASK_TEXTS 256
#define TASK_TEXT_SIZE 192

/* The text that a run of steps gave for a thread, on a CPU, in a mode, for an event. */
struct pd_task_text {
	const struct pd_step *first_step;
	const struct pd_name *event, *comm;
	u32 event_index;
	s32 pid, tid, cpu;
	u16 cpumode, size;
	u8 text[TASK_TEXT_SIZE];
};

struct pd_task_text *pd_task_texts_new(struct pd_job *job)
{
	return pd_alloc(TASK_TEXTS, sizeof(struct pd_task_text), job);
}

static PD_RARE char *put_task_afresh(struct pd_line_writer *writer, struct pd_step *first,
				     const struct pd_sample *sample, char *out,
				     struct pd_task_text *known)
{
	const struct pd_sample_id *id = &sample->raw.id;
	u64 flushed = writer->output->flushed;
	const char *start = out;

	for (struct pd_step *step = first; step < first->next; step++)
		out = pd_put_any_field(writer, step, sample,
				       pd_output_room_at(writer->output, out));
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

static char *put_task(struct pd_line_writer *writer, struct pd_step *first,
		      const struct pd_sample *sample, char *out)
{
	const struct pd_sample_id *id = &sample->raw.id;
	u32 mixed = ((u32)id->tid ^ (u32)id->cpu << 20 ^ sample->event->index << 14) +
		    (u32)(uintptr_t)first + sample->frame.cpumode * 509U;
	struct pd_task_text *known =
		&writer->task_texts[mixed * 0x9e3779b1 / (UINT32_MAX / TASK_TEXTS + 1)];

	if (known->first_step != first || known->tid != id->tid || known->cpu != id->cpu ||
	    known->cpumode != sample->frame.cpumode || known->event != sample->event->name ||
	    known->event_index != sample->event->index || known->comm != sample->comm ||
	    known->pid != id->pid)
		return put_task_afresh(writer, first, sample, out, known);
	return pd_put_padded(out, (struct pd_span){ known->text, known->size });
}

static inline char *put_lead(const struct pd_step *step, char *out)
{
	memcpy(out, step->lead, sizeof(step->lead));
	return out + step->lead_size;
}

static PD_RARE char *put_time_afresh(struct pd_line_writer *writer, struct pd_step *step,
				     const struct pd_sample *sample, char *out, u64 time)
{
	char *end = pd_put_any_field(writer, step, sample, out);

	/* Shorter numbers lack the zeros in front, and negative ones count the other way. */
	if (time >= PD_8_DIGITS && time <= INT64_MAX / 2) {
		step->lead_time = time - time % PD_8_DIGITS;
		step->lead_size = (size_t)(end - out) - 8 - 1;
		memcpy(step->lead, out, step->lead_size);
	}
	return end;
}

/* From one sample to the next, only the last eight digits of a time tend to change. */
static inline char *put_time(struct pd_line_writer *writer, struct pd_step *step,
			     const struct pd_sample *sample, char *out, u64 time)
{
	u64 rest = time - step->lead_time;

	if (rest >= PD_8_DIGITS || !step->lead_time)
		return put_time_afresh(writer, step, sample, out, time);
	return pd_end_field(writer, pd_put_8_digits(put_lead(step, out), (u32)rest));
}

static char *put_timestamp(struct pd_line_writer *writer, struct pd_step *step,
			   const struct pd_sample *sample, char *out)
{
	return put_time(writer, step, sample, out, sample->raw.id.time);
}

static char *put_elapsed(struct pd_line_writer *writer, struct pd_step *step,
			 const struct pd_sample *sample, char *out)
{
	return put_time(writer, step, sample, out,
			sample->raw.id.time - sample->capture->totals.first_time);
}

static char *put_ip(struct pd_line_writer *writer, struct pd_step *step,
		    const struct pd_sample *sample, char *out)
{
	return pd_end_field(writer, pd_put_hex_value(writer, put_lead(step, out), sample->raw.ip));
}

static inline char *put_name(struct pd_line_writer *writer, const struct pd_step *step,
			     struct pd_value name, char *out)
{
	if (name.kind == PD_ABSENT)
		return writer->style.is_json ? out : pd_end_field(writer, out);
	return pd_end_field(writer, pd_put_escaped(writer->output, put_lead(step, out),
						   pd_escaped(writer->style.names, name.name)));
}

static char *put_symbol(struct pd_line_writer *writer, struct pd_step *step,
			const struct pd_sample *sample, char *out)
{
	return put_name(writer, step, pd_frame_symbol(&sample->frame), out);
}

static char *put_dso(struct pd_line_writer *writer, struct pd_step *step,
		     const struct pd_sample *sample, char *out)
{
	return put_name(writer, step, pd_frame_dso(&sample->frame), out);
}

static void take_shortcut_for_field(struct pd_step *step)
{
	static const struct {
		const char *field;
		pd_step_function *put;
	} shortcuts[] = {
		{ "timestamp", put_timestamp }, { "elapsed", put_elapsed }, { "ip", put_ip },
		{ "symbol", put_symbol },	{ "dso", put_dso },
	};

	for (size_t i = 0; i < PD_COUNT(shortcuts); i++) {
		if (strcmp(step->selected->field->name, shortcuts[i].field) != 0)
			continue;
		step->put = shortcuts[i].put;
		if (step->key.size) {
			*(char *)mempcpy(step->lead, step->key.data, step->key.size) = ':';
			step->lead_size = step->key.size + 1;
		}
	}
}

static bool depends_only_on_task(const struct pd_field *field, u64 sample_type)
{
	if (!strcmp(field->name, "period"))
		return !(sample_type & (PD_SAMPLE_PERIOD | PD_SAMPLE_READ));
	return field->recorded_by == PD_SAMPLE_TID || field->recorded_by == PD_SAMPLE_CPU ||
	       !strcmp(field->name, "event") || !strcmp(field->name, "cpumode");
}

void pd_choose_fast_fields(struct pd_step *first, struct pd_step *end, u64 sample_type)
{
	for (struct pd_step *step = first; step < end; step = step->next) {
		if (depends_only_on_task(step->selected->field, sample_type)) {
			step->put = put_task;
			while (step->next < end &&
			       depends_only_on_task(step->next->selected->field, sample_type))
				step->next++;
		} else if (step->is_recorded) {
			take_shortcut_for_field(step);
		}
	}
}
