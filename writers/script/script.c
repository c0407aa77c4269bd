/* A sample's line, and its callchain. Fields that few samples have are in details.c. */
#include "writers/script/script.h"

#include "format/base/text.h"

#define COMM_WIDTH 16
#define TID_WIDTH 7

/* A pipe can add events as it goes. Their names are aligned to the longest. */
static PD_RARE bool take_in_events(struct pd_script *script, const struct pd_header *header)
{
	while (script->fields_by_event.count < header->events.count) {
		const struct pd_event *event = header->events.items[script->fields_by_event.count];

		if (!pd_push(&script->fields_by_event, pd_script_fields_of(&script->choice, event),
			     script->target->job))
			return false;
		script->event_width = PD_MAX(script->event_width, event->name->length);
	}
	return true;
}

void pd_script_turn_to(struct pd_script *script, const struct pd_event *event)
{
	bool is_known = event->index < script->fields_by_event.count ||
			take_in_events(script, event->header);

	script->event = event;
	script->fields = is_known ? script->fields_by_event.items[event->index] : 0;
	script->with_callchain = (script->fields & PD_SCRIPT_IP) &&
				 (event->attr.sample_type & PD_SAMPLE_CALLCHAIN) &&
				 !script->target->options->hide_call_graph;
}

static PD_RARE void spell_out(struct pd_script_number *known, u64 value, size_t width)
{
	known->value = value;
	known->size = (size_t)(pd_script_put_decimal(known->text, value, width) - known->text);
}

static PD_ALWAYS_INLINE char *put_number(struct pd_script_number *known, char *out, u64 value,
					 size_t width)
{
	if (known->value != value || !known->size)
		spell_out(known, value, width);
	memcpy(out, known->text, PD_NUMBER_ROOM);
	return out + known->size;
}

static inline char *put_id(struct pd_script *script, char *out, s32 id)
{
	if (id >= 0)
		return put_number(&script->ids[(u32)id % PD_COUNT(script->ids)], out, (u32)id,
				  TID_WIDTH);
	return pd_put_signed(pd_script_pad(out, (size_t)(pd_put_signed(out, id) - out), TID_WIDTH),
			     id);
}

static inline char *put_task(struct pd_script *script, char *out, const struct pd_sample_id *id)
{
	const u32 fields = script->fields;

	out = put_id(script, out, fields & PD_SCRIPT_PID ? id->pid : id->tid);
	if ((fields & PD_SCRIPT_PID) && (fields & PD_SCRIPT_TID)) {
		char *start = pd_put_literal(out, "/");

		out = pd_put_signed(start, id->tid);
		out = pd_script_pad(out, (size_t)(out - start), TID_WIDTH);
	}
	return pd_put_literal(out, " ");
}

static inline char *put_cpu(struct pd_script *script, char *out, s32 cpu)
{
	pd_put_literal(out, "[00");
	if (cpu < 0)
		return pd_put_literal(out, "[-01] ");
	out = put_number(&script->cpus[(u32)cpu % PD_COUNT(script->cpus)],
			 out + 1 + (cpu < 10) + (cpu < 100), (u32)cpu, 0);
	return pd_put_literal(out, "] ");
}

static PD_RARE char *put_wall_time(struct pd_script *script, char *out, u64 time)
{
	const char *text = pd_wall_time(&script->clock, script->event->header, time);

	if (!text)
		return out;
	/* "2026-12-29T14:14:15.610752123Z" becomes "2026-12-29 14:14:15.610752". */
	char *end = stpcpy(out, text) - strlen(script->target->options->nanoseconds ? "Z" : "123Z");

	out[strlen("2026-12-29")] = ' ';
	return pd_put_literal(end, " ");
}

static inline char *put_time(struct pd_script *script, char *out, u64 time)
{
	bool in_nanoseconds = script->target->options->nanoseconds;
	u32 fraction = (u32)(time % PD_NS_PER_SECOND);

	out = pd_put_literal(put_number(&script->seconds, out, time / PD_NS_PER_SECOND, 5), ".");
	*out++ = (char)('0' + fraction / PD_8_DIGITS);
	out = pd_put_8_digits(out, fraction % PD_8_DIGITS);
	return pd_put_literal(out - (in_nanoseconds ? 0 : 3), ": ");
}

char *pd_script_put_start(struct pd_script *script, char *out, const struct pd_sample_id *id,
			  const struct pd_name *comm, enum pd_cpumode cpumode)
{
	/* perf tests the mode's number as if it were bits, so some modes get several letters. */
	static const char modes[PD_CPUMODE_COUNT][7] = { "      ", "K     ", "U     ",
							 "KUH   ", "G     ", "KGg   " };
	const u32 fields = script->fields;

	if (fields & PD_SCRIPT_COMM) {
		struct pd_span name = comm ? pd_escaped(&script->names, comm) : pd_span_of(":-1");

		out = pd_script_pad(out, name.size, script->with_callchain ? 0 : COMM_WIDTH);
		out = comm ? pd_put_escaped(script->output, out, name) : pd_put_literal(out, ":-1");
		*out++ = ' ';
	}
	if (fields & (PD_SCRIPT_PID | PD_SCRIPT_TID))
		out = put_task(script, out, id);
	if (fields & PD_SCRIPT_CPU)
		out = put_cpu(script, out, id->cpu);
	if (fields & PD_SCRIPT_MISC)
		out = stpcpy(out, modes[cpumode]);
	if (fields & PD_SCRIPT_TOD)
		out = put_wall_time(script, out, id->time);
	if (fields & PD_SCRIPT_TIME)
		out = put_time(script, out, id->time);
	return out;
}

static inline char *put_event(struct pd_script *script, char *out, const struct pd_name *name)
{
	for (size_t size = name->length; size < script->event_width; size += 16)
		out = pd_output_room_at(
			script->output,
			pd_script_pad(out, 0, PD_MIN(script->event_width - size, 16)));
	return pd_put_literal(pd_script_put_name(script, out, name), ": ");
}

char *pd_script_put_symbol(struct pd_script *script, char *out, const struct pd_frame *frame,
			   bool with_offset)
{
	if (!frame->symbol)
		return pd_put_literal(out, "[unknown]");
	out = pd_script_put_name(script, out, frame->symbol->name);
	return with_offset ? pd_put_hex(pd_put_literal(out, "+"), frame->symbol_offset) : out;
}

char *pd_script_put_dso(struct pd_script *script, char *out, const struct pd_frame *frame)
{
	if (!frame->dso)
		return pd_put_literal(out, " ([unknown])");
	out = pd_script_put_name(script, pd_put_literal(out, " ("), frame->dso->path);
	if ((script->fields & PD_SCRIPT_DSOFF) &&
	    (frame->dso->kind == PD_DSO_FILE || frame->dso->kind == PD_DSO_VDSO))
		out = pd_put_hex(pd_put_literal(out, "+"), frame->offset);
	return pd_put_literal(out, ")");
}

char *pd_script_put_place(struct pd_script *script, char *out, const struct pd_frame *frame)
{
	if (script->fields & PD_SCRIPT_SYM)
		out = pd_script_put_symbol(script, pd_put_literal(out, " "), frame,
					   script->fields & PD_SCRIPT_SYMOFF);
	if ((script->fields & PD_SCRIPT_DSO) && !frame->inlined)
		out = pd_script_put_dso(script, out, frame);
	return out;
}

char *pd_script_put_text(struct pd_script *script, char *out, struct pd_span text)
{
	script->output->next = out;
	pd_output_write(script->output, pd_escape_once(&script->names, text));
	return pd_output_room(script->output);
}

/* "FILE:LINE", or else "DSO[ADDRESS]" with the address that addr2line would take. */
static PD_RARE char *put_source_line(struct pd_script *script, char *out,
				     const struct pd_frame *frame)
{
	if (!frame->dso)
		return out;
	out = pd_put_literal(pd_output_room_at(script->output, out), "\n  ");
	if (frame->source) {
		const char *file = pd_file_name(frame->source->file->text);

		out = pd_script_put_text(script, out, pd_span_of(file));
		return pd_put_unsigned(pd_put_literal(out, ":"), frame->source->line);
	}
	bool is_linked = frame->symbol && frame->dso->kind == PD_DSO_FILE;

	out = pd_put_literal(pd_script_put_name(script, out, frame->dso->name), "[");
	out = pd_put_hex_digits(out, is_linked ? frame->symbol->start + frame->symbol_offset
				     : frame->dso->kind == PD_DSO_KERNEL ? frame->ip
									 : frame->offset);
	return pd_put_literal(out, "]");
}

static inline char *put_frame(struct pd_script *script, char *out, char lead,
			      const struct pd_frame *frame)
{
	out = pd_output_room_at(script->output, out);
	*out = lead;
	out = pd_script_put_place(script, pd_script_put_address(out + 1, frame->ip), frame);
	return script->fields & PD_SCRIPT_SRCLINE ? put_source_line(script, out, frame) : out;
}

/* Its offset is the one in the function that it was inlined into. */
static PD_RARE char *put_inlined(struct pd_script *script, char *out, const struct pd_frame *frame)
{
	struct pd_frame shown = *frame;

	while (frame->inlined)
		frame++;
	shown.symbol_offset = frame->symbol_offset;
	return pd_put_literal(put_frame(script, out, '\t', &shown), " (inlined)");
}

static char *put_callchain(struct pd_script *script, char *out, const struct pd_sample *sample)
{
	const struct pd_frame *frames = pd_callchain(sample);

	*out++ = '\n';
	for (const struct pd_frame *frame = frames; frame < frames + sample->depth; frame++) {
		out = frame->inlined ? put_inlined(script, out, frame)
				     : put_frame(script, out, '\t', frame);
		*out++ = '\n';
	}
	return out;
}

static inline char *put_sample(struct pd_script *script, char *out, const struct pd_sample *sample)
{
	const u32 fields = script->fields;

	out = pd_script_put_start(script, out, &sample->id, sample->comm, sample->frame.cpumode);
	if (fields & PD_SCRIPT_PERIOD)
		out = pd_put_literal(put_number(&script->period, out, sample->period, 10), " ");
	if (fields & PD_SCRIPT_EVENT)
		out = put_event(script, out, sample->event->name);
	if (fields & PD_SCRIPT_BEFORE_IP)
		out = pd_script_put_before_ip(script, out, sample);
	if (script->with_callchain)
		out = put_callchain(script, out, sample);
	else if (fields & PD_SCRIPT_IP)
		out = put_frame(script, out, ' ', &sample->frame);
	if (fields & PD_SCRIPT_AFTER_IP)
		out = pd_script_put_after_ip(script, out, sample);
	return pd_put_literal(out, "\n");
}

static bool write_samples(struct pd_consumer *self, const struct pd_sample *samples, size_t count)
{
	struct pd_script *script = (struct pd_script *)self;
	char *out = script->output->next;

	for (const struct pd_sample *sample = samples; sample < samples + count; sample++) {
		if (sample->event != script->event)
			pd_script_turn_to(script, sample->event);
		if (script->fields)
			out = put_sample(script, pd_output_room_at(script->output, out), sample);
	}
	script->output->next = out;
	return !pd_failed(script->target->job);
}

static bool begin(struct pd_consumer *self)
{
	struct pd_script *script = (struct pd_script *)self;
	const struct pd_capture *capture = script->target->capture;

	if (pd_capture_holds_counts(capture))
		return pd_capture_refuse(capture, "it holds counts and no samples; try -f csv, or "
						  "'pdconv report'");
	if (capture->merged_inputs && script->target->options->show_mmap_events)
		return pd_fail(capture->job, PD_BAD_USAGE,
			       "--show-mmap-events is for one recording; pass one input, or its "
			       "pieces");
	/* Records may have come before a pipe had named its events. */
	script->fields_by_event.count = script->event_width = 0;
	script->event = NULL;
	if (!take_in_events(script, &capture->header))
		return false;
	/* data_src is padded to the longest so far. */
	self->samples_stand_alone = true;
	pd_for_each(fields, &script->fields_by_event)
		self->samples_stand_alone &= !(*fields & PD_SCRIPT_DATA_SRC);
	return pd_check_script_fields(&script->choice, capture);
}

static bool make_printable(void *job, struct pd_span name, struct pd_buffer *printable)
{
	return pd_append_printable(printable, name, job);
}

static void close_writer(struct pd_consumer *self)
{
	struct pd_script *script = (struct pd_script *)self;

	pd_name_cache_free(&script->names);
	pd_hash_free(&script->comms);
	pd_free(script->fields_by_event.items);
	pd_free(script);
}

static struct pd_consumer *open_writer(const struct pd_target *target)
{
	struct pd_script_choice choice;
	struct pd_job *job = target->job;

	if (!pd_parse_script_fields(&choice, target->options->fields, job))
		return NULL;
	struct pd_script *script = pd_new(struct pd_script, job);

	if (!script)
		return NULL;
	*script = (struct pd_script){
		.consumer = { .parts = pd_script_parts(&choice),
			      .begin = begin,
			      .samples = write_samples,
			      .record = target->options->show_mmap_events ? pd_script_write_record
									  : NULL,
			      .close = close_writer },
		.target = target,
		.output = target->output,
		.choice = choice,
		.names = { .escape = make_printable, .context = job, .job = job },
	};
	return &script->consumer;
}

const struct pd_writer pd_script_writer = {
	.name = "script",
	.extensions = { ".script" },
	.summary = "the text of perf script",
	.open = open_writer,
};
