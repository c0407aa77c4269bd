/* A timeline in Chrome's trace event format, which Perfetto opens. */
#include "format/base/text.h"
#include "writers/json/sample.h"
#include "writers/samples/labels.h"
#include "writers/trace/counters.h"
#include "writers/trace/flames.h"

#include <inttypes.h>

#define TRACEPOINT_ARGUMENTS "cpu,period,symbol,fields,raw"

struct trace_writer {
	struct pd_consumer consumer;
	const struct pd_target *target;
	struct pd_timeline timeline;
	struct pd_flames flames;

	struct pd_counter_tracks counters;
	struct pd_labels labels;
	struct pd_json_samples arguments;
	bool has_ended;
	u64 timeless_samples;
};

static bool begin(struct pd_consumer *self)
{
	struct trace_writer *writer = (struct trace_writer *)self;
	struct pd_target target = *writer->target;
	struct pd_write_options options = { .fields = target.options->fields };

	if (target.capture->has_samples &&
	    !(pd_header_sample_types(&target.capture->header) & PD_SAMPLE_TIME))
		return pd_capture_refuse(
			target.capture,
			"its samples have no times to draw them at; record with 'perf record -T'");

	if (!options.fields)
		options.fields = TRACEPOINT_ARGUMENTS;
	target.options = &options;
	if (!pd_json_samples_init(&writer->arguments, &target))
		return false;
	self->parts = writer->arguments.line.selection.parts | PD_PART_SYMBOL | PD_PART_CALLCHAIN |
		      PD_PART_DYNAMIC_FIELDS;
	return true;
}

static void end_stacks(struct trace_writer *writer)
{
	if (!writer->has_ended)
		pd_flames_finish(&writer->flames);
	writer->has_ended = true;
}

static bool take_switch(struct pd_consumer *self, const struct pd_switch *change)
{
	struct trace_writer *writer = (struct trace_writer *)self;

	if (change->is_at_end)
		end_stacks(writer);
	else
		pd_flames_stop(&writer->flames, change->id.tid, change->id.time);
	return change->since == PD_NO_TIME || pd_timeline_add_run(&writer->timeline, change);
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
	return true;
}

static bool take_sample(struct pd_consumer *self, const struct pd_sample *sample)
{
	struct trace_writer *writer = (struct trace_writer *)self;
	bool is_tracepoint = sample->sampled_event->attr.type == PD_TYPE_TRACEPOINT;

	if (!(sample->recorded & PD_SAMPLE_TIME)) {
		writer->timeless_samples++;
		return true;
	}
	if (is_tracepoint && sample->event == sample->sampled_event)
		return take_tracepoint(writer, sample);
	/* A trace's cycles are of the very blocks that its instructions draw. */
	bool has_flames =
		!is_tracepoint && !(sample->event->is_traced && !sample->event->attr.config);

	return (!has_flames || pd_flames_add(&writer->flames, sample)) &&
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

	end_stacks(writer);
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
						 .sample = take_sample,
						 .context_switch = take_switch,
						 .finish = finish,
						 .close = close_writer };
	writer->target = target;
	pd_timeline_init(&writer->timeline, target);
	writer->flames.timeline = writer->counters.timeline = &writer->timeline;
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
