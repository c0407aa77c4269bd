#include "writers/samples/line.h"

#include "format/base/digits.h"

#define TASK_TEXTS 256
#define TASK_TEXT_SIZE 192

/* How a step goes about it. All give the same text. */
enum method {
	BY_GETTER,	/* a scalar whose key fits the lead */
	BY_TASK,	/* a run of fields, whose text is remembered for each task */
	BY_LAST_DIGITS, /* a time, whose first digits are remembered */
	BY_STYLE,	/* a structure that every sample has */
	BY_ANY_MEANS,
};

/* One field's part in the plan for a line. */
struct step {
	enum method method;
	pd_getter *get;
	struct step *next; /* the first after those that this one stands for */
	const struct pd_field_ref *ref;
	struct pd_span key; /* in JSON */
	/* Text that does not change: the key, and a time's first digits. */
	char lead[32];
	size_t lead_size;
	u64 lead_time; /* the earliest time that has those digits */
};

struct pd_line_plan {
	u32 recorded;
	struct step *end;
	struct step steps[];
};

/* The text that a run of steps gave for a thread, on a CPU, in a mode, for an event. */
struct pd_task_text {
	const struct step *first_step;
	const struct pd_event *event;
	const struct pd_name *event_name, *comm;
	s32 pid, tid, cpu;
	u16 cpumode, size;
	u8 text[TASK_TEXT_SIZE];
};

static enum method method_for(const struct step *step, u32 recorded)
{
	const struct pd_field *field = step->ref->field;

	if (pd_field_is_of_task(field, recorded))
		return BY_TASK;
	if (step->ref->member || field->shape == PD_SHAPE_DYNAMIC ||
	    !pd_field_is_recorded(field, recorded) || step->key.size >= sizeof(step->lead) / 2)
		return BY_ANY_MEANS;
	if (field->shape != PD_SHAPE_SCALAR)
		return BY_STYLE;
	return field->source == PD_OF_TIME ? BY_LAST_DIGITS : BY_GETTER;
}

static void plan_step(struct pd_line_writer *writer, struct step *step,
		      const struct pd_field_ref *ref, u32 recorded)
{
	*step = (struct step){ .get = ref->field->get, .next = step + 1, .ref = ref };
	if (writer->style.is_json)
		step->key = pd_escaped(writer->style.names, ref->name);
	step->method = method_for(step, recorded);
	if (step->key.size && step->key.size < sizeof(step->lead)) {
		*(char *)mempcpy(step->lead, step->key.data, step->key.size) = ':';
		step->lead_size = step->key.size + 1;
	}
}

static PD_RARE struct pd_line_plan *make_plan(struct pd_line_writer *writer, u32 recorded)
{
	struct pd_job *job = writer->output->job;
	size_t size =
		sizeof(struct pd_line_plan) + writer->selection.list.count * sizeof(struct step);
	struct pd_line_plan *plan = pd_arena_alloc(&writer->storage, size, job);

	if (!plan)
		return NULL;
	plan->recorded = recorded;
	plan->end = plan->steps;
	pd_for_each(ref, &writer->selection.list)
		if (!writer->style.is_json || pd_field_is_recorded(ref->field, recorded))
			plan_step(writer, plan->end++, ref, recorded);
	for (struct step *step = plan->steps; step < plan->end; step = step->next)
		while (step->method == BY_TASK && step->next < plan->end &&
		       step->next->method == BY_TASK)
			step->next++;
	pd_hash_put(&writer->plans, recorded, 0, plan, job);
	return pd_failed(job) ? NULL : plan;
}

/* Each function below writes at @out, a place in the output's room, and returns the next. */
static PD_RARE char *flush_all_but_last(struct pd_output *output, char *out)
{
	char last = out[-1];

	output->next = out - 1;
	pd_output_flush(output);
	*output->next = last;
	return output->next + 1;
}

/* The last separator stays in the buffer: the line's end replaces it, if no field follows. */
static inline char *make_room(struct pd_output *output, char *out)
{
	return out < output->limit ? out : flush_all_but_last(output, out);
}

static inline char *put_separator(const struct pd_line_writer *writer, char *out)
{
	*out = writer->style.separator;
	return out + 1;
}

static inline char *put_lead(const struct step *step, char *out)
{
	memcpy(out, step->lead, sizeof(step->lead));
	return out + step->lead_size;
}

static char *put_key(struct pd_line_writer *writer, const struct step *step, char *out)
{
	if (!step->key.size)
		return out;
	out = pd_put_escaped(writer->output, out, step->key);
	*out = ':';
	return out + 1;
}

static PD_RARE char *put_rare_value(struct pd_line_writer *writer, struct pd_value value, char *out)
{
	if (value.kind == PD_SECONDS)
		return pd_put_seconds(out, value.signed_number, writer->style.decimal_point);
	writer->output->next = out;
	writer->style.write_rare_value(writer->style.context, value);
	return pd_output_room(writer->output);
}

static PD_ALWAYS_INLINE char *put_value(struct pd_line_writer *writer, struct pd_value value,
					char *out)
{
	if (value.kind == PD_NAME)
		return pd_put_escaped(writer->output, out,
				      pd_escaped(writer->style.names, value.name));
	if (value.kind == PD_HEX) {
		size_t quotes = writer->style.is_json;

		*out = '"';
		out = pd_put_hex(out + quotes, value.number);
		*out = '"';
		return out + quotes;
	}
	if (value.kind == PD_UNSIGNED || (value.kind == PD_SIGNED && value.signed_number >= 0))
		return pd_put_unsigned(out, value.number);
	return put_rare_value(writer, value, out);
}

static inline char *put_nothing(const struct pd_line_writer *writer, char *out)
{
	return writer->style.is_json ? out : put_separator(writer, out);
}

static inline char *put_structure(struct pd_line_writer *writer, const struct step *step,
				  const struct pd_site *site, char *out)
{
	writer->output->next = out;
	writer->style.write_structure(writer->style.context, step->ref->field, site->sample);
	return put_separator(writer, pd_output_room(writer->output));
}

static PD_RARE char *put_any_field(struct pd_line_writer *writer, const struct step *step,
				   const struct pd_site *site, char *out)
{
	const struct pd_field *field = step->ref->field;

	if (field->shape == PD_SHAPE_SCALAR || step->ref->member) {
		struct pd_value value = pd_field_value(step->ref, &writer->selection.context, site);

		if (value.kind == PD_ABSENT)
			return put_nothing(writer, out);
		return put_separator(writer, put_value(writer, value, put_key(writer, step, out)));
	}
	if (field->shape == PD_SHAPE_DYNAMIC &&
	    !site->sample->details->dynamic_values[field->members])
		return put_nothing(writer, out);
	return put_structure(writer, step, site, put_key(writer, step, out));
}

static inline char *put_by_getter(struct pd_line_writer *writer, const struct step *step,
				  const struct pd_site *site, char *out)
{
	struct pd_value value = step->get(&writer->selection.context, site);

	if (value.kind == PD_ABSENT)
		return put_nothing(writer, out);
	return put_separator(writer, put_value(writer, value, put_lead(step, out)));
}

static PD_RARE char *put_task_afresh(struct pd_line_writer *writer, const struct step *first,
				     const struct pd_site *site, char *out,
				     struct pd_task_text *known)
{
	const struct pd_sample *sample = site->sample;
	u64 flushed = writer->output->flushed;
	const char *start = out;

	for (const struct step *step = first; step < first->next; step++)
		out = put_any_field(writer, step, site, make_room(writer->output, out));
	if (flushed != writer->output->flushed || out - start > TASK_TEXT_SIZE)
		return out;
	*known = (struct pd_task_text){ .first_step = first,
					.event = sample->event,
					.event_name = sample->event->name,
					.comm = sample->comm,
					.pid = sample->id.pid,
					.tid = sample->id.tid,
					.cpu = sample->id.cpu,
					.cpumode = sample->frame.cpumode,
					.size = (u16)(out - start) };
	memcpy(known->text, start, known->size);
	return out;
}

static inline char *put_task(struct pd_line_writer *writer, const struct step *first,
			     const struct pd_site *site, char *out)
{
	const struct pd_sample *sample = site->sample;
	const struct pd_sample_id *id = &sample->id;
	struct pd_task_text *known =
		&writer->task_texts[pd_task_slot(sample, (u32)(uintptr_t)first, TASK_TEXTS)];

	if (known->first_step != first || known->tid != id->tid || known->cpu != id->cpu ||
	    known->cpumode != sample->frame.cpumode || known->event != sample->event ||
	    known->event_name != sample->event->name || known->comm != sample->comm ||
	    known->pid != id->pid)
		return put_task_afresh(writer, first, site, out, known);
	return pd_put_padded(out, (struct pd_span){ known->text, known->size });
}

static PD_RARE char *put_time_afresh(struct pd_line_writer *writer, struct step *step,
				     const struct pd_site *site, char *out, u64 time)
{
	char *end = put_any_field(writer, step, site, out);

	/* Shorter numbers lack the zeros in front, and negative ones count the other way. */
	if (time >= PD_8_DIGITS && time <= INT64_MAX / 2) {
		step->lead_time = time - time % PD_8_DIGITS;
		step->lead_size = (size_t)(end - out) - 8 - 1;
		memcpy(step->lead, out, step->lead_size);
	}
	return end;
}

/* From one sample to the next, only the last eight digits of a time tend to change. */
static inline char *put_time(struct pd_line_writer *writer, struct step *step,
			     const struct pd_site *site, char *out)
{
	u64 time = step->get(&writer->selection.context, site).number,
	    rest = time - step->lead_time;

	if (rest >= PD_8_DIGITS || !step->lead_time)
		return put_time_afresh(writer, step, site, out, time);
	return put_separator(writer, pd_put_8_digits(put_lead(step, out), (u32)rest));
}

void pd_write_line(struct pd_line_writer *writer, const struct pd_sample *sample)
{
	struct pd_output *output = writer->output;
	struct pd_site site = pd_site_of(sample);
	char *out = output->next;

	if (!writer->plan || writer->plan->recorded != sample->recorded) {
		writer->plan = pd_hash_get(&writer->plans, sample->recorded, 0);
		if (!writer->plan && !(writer->plan = make_plan(writer, sample->recorded))) {
			pd_output_char(output, writer->style.separator);
			return;
		}
	}
	for (struct step *step = writer->plan->steps, *end = writer->plan->end; step < end;
	     step = step->next) {
		out = make_room(output, out);
		if (step->method == BY_GETTER)
			out = put_by_getter(writer, step, &site, out);
		else if (step->method == BY_TASK)
			out = put_task(writer, step, &site, out);
		else if (step->method == BY_LAST_DIGITS)
			out = put_time(writer, step, &site, out);
		else if (step->method == BY_STYLE)
			out = put_structure(writer, step, &site, put_lead(step, out));
		else
			out = put_any_field(writer, step, &site, out);
	}
	output->next = out;
}

bool pd_line_writer_init(struct pd_line_writer *writer, const struct pd_target *target,
			 struct pd_line_style style)
{
	writer->style = style;
	writer->output = target->output;
	writer->task_texts = pd_alloc(TASK_TEXTS, sizeof(struct pd_task_text), target->job);
	return writer->task_texts && pd_select_fields(&writer->selection, target, !style.is_json);
}

void pd_line_writer_free(struct pd_line_writer *writer)
{
	pd_selection_free(&writer->selection);
	pd_hash_free(&writer->plans);
	pd_arena_free(&writer->storage);
	pd_free(writer->task_texts);
}
