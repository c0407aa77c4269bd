/* A timeline in Chrome's trace event format, which Perfetto opens. */
#include "format/base/text.h"
#include "writers/json/sample.h"
#include "writers/samples/labels.h"
#include "writers/trace/counters.h"
#include "writers/trace/flames.h"
#include "writers/trace/schedule.h"

#include <inttypes.h>

#define TRACEPOINT_ARGUMENTS "cpu,period,symbol,fields,raw"
/* The bits of sched_switch's prev_state that give a reason to stop running. */
#define BLOCKED_STATES 0xff

struct trace_writer {
	struct pd_consumer consumer;
	const struct pd_target *target;
	struct pd_timeline timeline;
	struct pd_flames flames;
	struct pd_schedule schedule;
	struct pd_counter_tracks counters;
	struct pd_labels labels;
	struct pd_json_samples arguments;
	bool has_switch_records;
	u64 timeless_samples;
};

static bool begin(struct pd_consumer *self)
{
	struct trace_writer *writer = (struct trace_writer *)self;
	struct pd_target target = *writer->target;
	struct pd_write_options options = { .fields = target.options->fields };

	if (target.capture->read.sample_records &&
	    !(pd_header_sample_types(&target.capture->header) & PD_SAMPLE_TIME))
		return pd_capture_refuse(
			target.capture,
			"its samples have no times to draw them at; record with 'perf record -T'");
	pd_for_each(event, &target.capture->header.events)
		writer->has_switch_records |= ((*event)->attr.flags & PD_ATTR_CONTEXT_SWITCH) != 0;
	if (!options.fields)
		options.fields = TRACEPOINT_ARGUMENTS;
	target.options = &options;
	if (!pd_json_samples_init(&writer->arguments, &target))
		return false;
	self->parts = writer->arguments.line.selection.parts | PD_PART_SYMBOL | PD_PART_CALLCHAIN |
		      PD_PART_DYNAMIC_FIELDS;
	return true;
}

static bool take_switch(struct pd_consumer *self, const struct pd_switch *change)
{
	struct trace_writer *writer = (struct trace_writer *)self;

	if (change->is_out)
		pd_flames_stop(&writer->flames, change->id.tid, change->id.time);
	return pd_schedule_switch(&writer->schedule, change);
}

/* A thread that exits is never seen to leave its CPU. */
static bool take_record(struct pd_consumer *self, const struct pd_record *record)
{
	struct pd_record_fields fields;

	if (record->type != PD_RECORD_EXIT || record->opaque || pd_record_decode(record, &fields))
		return true;
	struct pd_switch out = { { fields.task.pid, fields.task.tid, -1, .time = fields.task.time },
				 .is_out = true };

	return take_switch(self, &out);
}

/* Absent unless it is a number. */
static struct pd_value tracepoint_number(const struct pd_sample *sample, const char *name)
{
	const struct pd_value *values = sample->dynamic_values[PD_TRACEPOINT_FIELDS];

	for (size_t i = 0;
	     values && i < sample->sampled_event->dynamic_names[PD_TRACEPOINT_FIELDS].count; i++)
		if (!strcmp(sample->sampled_event->dynamic_names[PD_TRACEPOINT_FIELDS]
				    .items[i]
				    ->text,
			    name))
			return values[i].kind == PD_SIGNED || values[i].kind == PD_UNSIGNED
				       ? values[i]
				       : PD_NO_VALUE;
	return PD_NO_VALUE;
}

/* The thread that comes in is known by its tid alone, and drawn if it is seen to leave. */
static bool take_sched_switch(struct trace_writer *writer, const struct pd_sample *sample)
{
	struct pd_value next = tracepoint_number(sample, "next_pid"),
			state = tracepoint_number(sample, "prev_state");
	struct pd_switch out = { pd_sample_task(sample), sample->comm, .is_out = true,
				 .is_wanted = true,
				 .was_preempted = state.kind != PD_ABSENT &&
						  !(state.number & BLOCKED_STATES) };
	struct pd_switch in = { .id = out.id };

	in.id.tid = (s32)next.signed_number;
	return next.kind == PD_ABSENT ||
	       (take_switch(&writer->consumer, &out) && take_switch(&writer->consumer, &in));
}

static bool take_tracepoint(struct trace_writer *writer, const struct pd_sample *sample)
{
	struct pd_timeline *timeline = &writer->timeline;
	struct pd_sample_id id = pd_sample_task(sample);
	const struct pd_track *track =
		pd_timeline_track(timeline, PD_TRACK_THREAD, &id, sample->comm, NULL);

	if (!track)
		return false;
	pd_timeline_open_event(timeline, 'i', track, id.time, sample->event->name);
	pd_json_add_text(&timeline->json, "cat", "tracepoint");
	pd_json_add_text(&timeline->json, "s", "t");
	pd_json_start(&timeline->json, "args");
	pd_json_write_sample(&writer->arguments, sample);
	pd_json_close(&timeline->json);
	return writer->has_switch_records ||
	       !pd_starts_with(sample->event->name->text, "sched:sched_switch") ||
	       take_sched_switch(writer, sample);
}

static bool take_sample(struct pd_consumer *self, const struct pd_sample *sample)
{
	struct trace_writer *writer = (struct trace_writer *)self;
	bool is_tracepoint = sample->sampled_event->attr.type == PD_TYPE_TRACEPOINT;

	if (!(sample->recorded & PD_SAMPLE_TIME)) {
		writer->timeless_samples++;
		return true;
	}
	pd_schedule_sample(&writer->schedule, sample);
	if (is_tracepoint && sample->event == sample->sampled_event)
		return take_tracepoint(writer, sample);
	return (is_tracepoint || pd_flames_add(&writer->flames, sample)) &&
	       pd_counter_tracks_add(&writer->counters, sample);
}

static void write_ending(struct trace_writer *writer)
{
	struct pd_json *json = &writer->timeline.json;

	json->breaks_line = true;
	pd_json_close(json);
	pd_json_open(json, "otherData", "{}");
	pd_for_each(label, &writer->labels)
		pd_json_add_foreign(json, pd_name_value(label->key), pd_name_value(label->value));
	pd_json_close(json);
	pd_json_close(json);
	pd_output_char(json->output, '\n');
}

static bool finish(struct pd_consumer *self)
{
	struct trace_writer *writer = (struct trace_writer *)self;
	struct pd_capture *capture = writer->target->capture;

	pd_flames_finish(&writer->flames);
	pd_schedule_finish(&writer->schedule);
	pd_counter_tracks_finish(&writer->counters);
	pd_timeline_name_tracks(&writer->timeline);
	write_ending(writer);
	if (writer->timeless_samples)
		pd_capture_warn(capture, "left out %" PRIu64 " sample%s with no time",
				writer->timeless_samples, pd_plural(writer->timeless_samples));
	else if (!writer->timeline.has_events)
		pd_capture_warn(capture,
				"the trace is empty: it draws samples and context switches");
	return !pd_failed(capture->job);
}

static void close_writer(struct pd_consumer *self)
{
	struct trace_writer *writer = (struct trace_writer *)self;

	pd_flames_free(&writer->flames);
	pd_schedule_free(&writer->schedule);
	pd_counter_tracks_free(&writer->counters);
	pd_timeline_free(&writer->timeline);
	pd_json_samples_free(&writer->arguments);
	pd_free(writer->labels.items);
	pd_free(writer);
}

static struct pd_consumer *open_writer(const struct pd_target *target)
{
	struct trace_writer *writer = pd_new(struct trace_writer, target->job);

	if (!writer)
		return NULL;
	writer->consumer = (struct pd_consumer){ .begin = begin,
						 .record = take_record,
						 .sample = take_sample,
						 .context_switch = take_switch,
						 .finish = finish,
						 .close = close_writer };
	writer->target = target;
	pd_timeline_init(&writer->timeline, target);
	writer->flames.timeline = writer->schedule.timeline = writer->counters.timeline =
		&writer->timeline;
	pd_json_open(&writer->timeline.json, NULL, "{}");
	pd_json_add_text(&writer->timeline.json, "displayTimeUnit", "ns");
	pd_json_open(&writer->timeline.json, "traceEvents", "[]");
	if (pd_parse_labels(&writer->labels, target))
		return &writer->consumer;
	close_writer(&writer->consumer);
	return NULL;
}

const struct pd_writer pd_trace_writer = {
	.name = "trace",
	.extensions = { ".trace.json" },
	.summary = "a timeline for Perfetto",
	.open = open_writer,
};
