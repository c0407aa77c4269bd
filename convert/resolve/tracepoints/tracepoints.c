#include "convert/resolve/tracepoints/tracepoints.h"

#include "format/base/list.h"
#include "format/model/field_text.h"

#define PRINT_FORMAT "\nprint fmt:"

/* Each line is like: 0xffffffff82a0c1d2 : "Start context switch" */
static void index_strings(struct pd_tracepoints *tracepoints, struct pd_span table,
			  struct pd_job *job)
{
	PD_AUTO_FREE char *copy = pd_format(job, "%.*s", PD_SPAN_ARGUMENTS(table));

	for (char *rest = copy, *line; (line = strsep(&rest, "\n"));) {
		const char *first = strchr(line, '"'), *last = strrchr(line, '"');

		if (first == last)
			continue;
		struct pd_span text = { (const u8 *)first + 1, (size_t)(last - first) - 1 };

		pd_hash_put(&tracepoints->strings, strtoull(line, NULL, 16), 0,
			    (void *)pd_intern(job, text), job);
	}
}

static void index_formats(struct pd_tracepoints *tracepoints, struct pd_capture *capture)
{
	const struct pd_feature *feature =
		pd_header_feature(&capture->header, PD_FEATURE_TRACING_DATA);
	struct pd_tracing_data data;
	struct pd_tracepoint_format format;

	if (!feature || !pd_tracing_data_open(&data, pd_buffer_span(&feature->bytes)))
		return;
	tracepoints->order = data.order;
	tracepoints->long_size = data.long_size == 4 ? 4 : 8;
	/* As names, the texts outlast the feature, which a pipe may replace. */
	while (pd_tracing_data_next(&data, &format))
		pd_hash_put(&tracepoints->formats, format.id, 0,
			    (void *)pd_intern(capture->job, format.text), capture->job);
	index_strings(tracepoints, pd_tracing_data_strings(&data), capture->job);
}

/* Thousands of events can share one format, which is parsed for the first alone. */
static bool copy_plan(struct pd_tracepoints *tracepoints, struct pd_event *event,
		      const struct pd_event *first, struct pd_job *job)
{
	pd_for_each(field, &tracepoints->plans.items[first->index].fields)
		(void)pd_push(&tracepoints->plans.items[event->index].fields, *field, job);
	pd_for_each(name, &first->dynamic_names[PD_TRACEPOINT_FIELDS])
		(void)pd_push(&event->dynamic_names[PD_TRACEPOINT_FIELDS], *name, job);
	return !pd_failed(job);
}

bool pd_tracepoints_add_event(struct pd_tracepoints *tracepoints, struct pd_event *event,
			      struct pd_capture *capture)
{
	if (!pd_push(&tracepoints->plans, (struct pd_tracepoint_plan){ 0 }, capture->job))
		return false;
	if (event->attr.type != PD_TYPE_TRACEPOINT || !(event->attr.sample_type & PD_SAMPLE_RAW))
		return true;
	if (!tracepoints->formats.count)
		index_formats(tracepoints, capture);
	struct pd_tracepoint_plan *plan = &tracepoints->plans.items[event->index];
	const struct pd_name *format = pd_hash_get(&tracepoints->formats, event->attr.config, 0);
	struct pd_hash_entry *first =
		pd_hash_add(&tracepoints->first_events, event->attr.config, 0, capture->job);

	if (!first)
		return false;
	if (first->pointer)
		return copy_plan(tracepoints, event, first->pointer, capture->job);
	first->pointer = event;
	if (format)
		pd_plan_tracepoint(plan, event, pd_name_span(format), tracepoints->long_size,
				   capture);
	else
		pd_capture_warn(capture, "it lacks the formats of some tracepoints, which stay raw "
					 "bytes");
	return !pd_failed(capture->job);
}

static struct pd_value number_at(const u8 *bytes, size_t size, enum pd_value_kind kind,
				 enum pd_order order)
{
	u64 number = pd_load(bytes, size, order);

	return kind == PD_SIGNED ? pd_signed(pd_sign_extend(number, size))
				 : pd_number(kind, number);
}

static struct pd_value decode_field(struct pd_tracepoints *tracepoints,
				    const struct pd_tracepoint_field *field, struct pd_span bytes,
				    struct pd_batch *batch)
{
	if (field->kind == PD_TEXT)
		return pd_span_value(PD_TEXT, pd_span_before_nul(bytes));
	if (field->kind == PD_BYTES)
		return pd_span_value(PD_BYTES, bytes);
	if (!field->element_size)
		return number_at(bytes.data, bytes.size, field->kind, tracepoints->order);
	size_t count = bytes.size / field->element_size;
	struct pd_value *elements = pd_batch_alloc(batch, count * sizeof(*elements));

	if (!elements)
		return PD_NO_VALUE;
	for (size_t i = 0; i < count; i++)
		elements[i] = number_at(bytes.data + i * field->element_size, field->element_size,
					field->kind, tracepoints->order);
	return (struct pd_value){ .kind = PD_LIST, .size = (u32)count, .elements = elements };
}

const struct pd_value *pd_tracepoints_decode(struct pd_tracepoints *tracepoints,
					     const struct pd_event *event, struct pd_span raw,
					     struct pd_batch *batch, struct pd_capture *capture)
{
	const struct pd_tracepoint_plan *plan = &tracepoints->plans.items[event->index];
	/* Fields do not overlap, so together they are no larger than the whole. */
	size_t bytes_left = raw.size;
	struct pd_span bytes;

	if (!raw.size || !plan->fields.count)
		return NULL;
	struct pd_value *values = pd_batch_alloc(batch, plan->fields.count * sizeof(*values));

	for (size_t i = 0; values && i < plan->fields.count; i++) {
		const struct pd_tracepoint_field *field = &plan->fields.items[i];

		if (!pd_locate_tracepoint_field(field, raw, tracepoints->order, &bytes) ||
		    bytes.size > bytes_left) {
			if (!tracepoints->has_warned)
				pd_capture_warn(capture, "some tracepoint samples do not fit their "
							 "format, and stay raw bytes");
			tracepoints->has_warned = true;
			return NULL;
		}
		bytes_left -= bytes.size;
		values[i] = decode_field(tracepoints, field, bytes, batch);
	}
	return values;
}

static const struct pd_trace_node *print_format_of(const struct pd_tracepoints *tracepoints,
						   struct pd_tracepoint_plan *plan,
						   const struct pd_event *event,
						   struct pd_capture *capture)
{
	if (plan->was_parsed)
		return plan->print_format;
	const struct pd_name *format = pd_hash_get(&tracepoints->formats, event->attr.config, 0);
	const char *line =
		format->length <= PD_LONGEST_FORMAT ? strstr(format->text, PRINT_FORMAT) : NULL;
	struct pd_trace_scope scope = { .capture = capture,
					.event = event,
					.plan = plan,
					.long_size = tracepoints->long_size };

	plan->was_parsed = true;
	if (line)
		plan->print_format =
			pd_parse_trace_expressions(line + strlen(PRINT_FORMAT), &scope);
	return plan->print_format;
}

void pd_tracepoints_print(struct pd_tracepoints *tracepoints, const struct pd_resolving *work,
			  struct pd_address_cache *addresses, struct pd_sample_details *details)
{
	struct pd_capture *capture = addresses->machine->capture;
	const struct pd_event *first = pd_hash_get(&tracepoints->first_events,
						   work->sample->sampled_event->attr.config, 0);
	const struct pd_trace_node *format = print_format_of(
		tracepoints, &tracepoints->plans.items[first->index], first, capture);
	struct pd_buffer *text = &tracepoints->text;
	struct pd_frame named[PD_MOST_NAMED];
	struct pd_trace_printer printer = { .record = { .raw = details->raw,
							.order = tracepoints->order },
					    .long_size = tracepoints->long_size,
					    .text = text,
					    .job = capture->job,
					    .addresses = addresses,
					    .thread = work->thread,
					    .strings = &tracepoints->strings,
					    .named = named };

	text->count = 0;
	if (!format || !pd_print_trace(&printer, format)) {
		text->count = 0;
		pd_buffer_append(text, pd_span_of("[FAILED TO PARSE]"), capture->job);
		pd_append_members(text, work->sample, PD_TRACEPOINT_FIELDS, capture->job);
	}
	struct pd_span frames = pd_batch_keep(
		work->batch,
		(struct pd_span){ (const u8 *)named, printer.named_count * sizeof(*named) });

	details->trace_text = pd_batch_keep(work->batch, pd_buffer_span(text));
	details->trace_frames = (const void *)frames.data;
	details->trace_frame_count = (u8)(frames.size / sizeof(*named));
}

void pd_tracepoints_free(struct pd_tracepoints *tracepoints)
{
	pd_for_each(plan, &tracepoints->plans)
		pd_free(plan->fields.items);
	pd_free(tracepoints->plans.items);
	pd_hash_free(&tracepoints->formats);
	pd_hash_free(&tracepoints->strings);
	pd_buffer_free(&tracepoints->text);
	pd_hash_free(&tracepoints->first_events);
}
