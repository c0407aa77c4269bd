/* What header features tell about events: their names and groups. */
#include "format/base/list.h"
#include "format/layout/tracing_data.h"
#include "readers/perf/features.h"

/* A pipe may alternate header records and others, and each turn matches the whole header anew. */
#define MAX_BYTES_MATCHED (32 << 20)
#define BYTES_PER_EVENT 16

void pd_name_event_type(struct pd_capture *capture, u64 config, struct pd_span name)
{
	pd_hash_put(&capture->header.event_type_names, config, 0,
		    (void *)pd_intern(capture->job, name), capture->job);
	capture->events_need_features = true;
}

/* The table is keyed by config alone, so it is no help where generic events share theirs. */
static bool has_config_of_its_own(const struct pd_event *event)
{
	return event->attr.type == PD_TYPE_TRACEPOINT || event->attr.type >= PD_TYPE_RAW;
}

static void name_by_type_table(struct pd_capture *capture)
{
	if (!capture->header.event_type_names.count)
		return;
	pd_for_each(event, &capture->header.events) {
		const struct pd_name *name =
			pd_hash_get(&capture->header.event_type_names, (*event)->attr.config, 0);

		if (name && has_config_of_its_own(*event))
			pd_capture_name_event(capture, *event, pd_name_span(name),
					      PD_NAMED_BY_TYPE_TABLE);
	}
}

/* A walk over a feature's list, as the callback sees it. */
struct listing {
	struct pd_capture *capture;
	size_t index;
};

static void name_described_event(void *context, const void *element)
{
	struct listing *listing = context;
	struct pd_capture *capture = listing->capture;
	const struct pd_event_desc *desc = element;
	struct pd_event *event =
		desc->has_id ? pd_header_event(&capture->header, desc->first_id) : NULL;

	if (!event && listing->index < capture->header.events.count)
		event = capture->header.events.items[listing->index];
	if (event)
		pd_capture_name_event(capture, event, desc->name, PD_NAMED_BY_RECORDER);
	listing->index++;
}

static void form_group(void *context, const void *element)
{
	struct listing *listing = context;
	const struct pd_group_desc *group = element;
	size_t count = listing->capture->header.events.count;
	bool branch_counters = false;

	/* Groups come in order and do not overlap. */
	if (group->leader < listing->index || group->leader >= count ||
	    group->members > count - group->leader)
		return;
	struct pd_event **members = listing->capture->header.events.items + group->leader;

	for (u32 i = 0; i < group->members; i++)
		branch_counters |= members[i]->layout.branch_counters;
	for (u32 i = 0; i < group->members; i++) {
		members[i]->leader = members[0];
		members[i]->layout.branch_counters = branch_counters;
	}
	listing->index = group->leader + group->members;
}

/* Lines of "name,type,config", one per event. */
static void name_simpleperf_events(struct pd_capture *capture, struct pd_span lines)
{
	const struct pd_name *copy = pd_intern(capture->job, lines);
	const char *line = copy ? copy->text : "";

	for (size_t i = 0; *line && i < capture->header.events.count; i++) {
		struct pd_span name = { (const u8 *)line, strcspn(line, ",\n") };
		struct pd_event *event = capture->header.events.items[i];

		if (has_config_of_its_own(event))
			pd_capture_name_event(capture, event, name, PD_NAMED_BY_TYPE_TABLE);
		line += strcspn(line, "\n");
		line += *line != 0;
	}
}

static void apply_simpleperf_info(void *context, const void *element)
{
	struct pd_capture *capture = ((struct listing *)context)->capture;
	const struct pd_text_pair *pair = element;
	u64 date;

	if (pd_span_is(pair->key, "timestamp") && pd_parse_seconds(pair->value, &date))
		capture->header.start_date = date;
	if (pd_span_is(pair->key, "event_type_info"))
		name_simpleperf_events(capture, pair->value);
}

static void name_tracepoints(struct pd_capture *capture)
{
	const struct pd_feature *feature =
		pd_header_feature(&capture->header, PD_FEATURE_TRACING_DATA);
	PD_SCOPED(pd_hash_free) struct pd_hash names = { 0 };
	struct pd_tracing_data data;
	struct pd_tracepoint_format format;

	if (!feature || !pd_tracing_data_open(&data, pd_buffer_span(&feature->bytes)))
		return;
	while (pd_tracing_data_next(&data, &format))
		pd_hash_put(&names, format.id, 0,
			    (void *)pd_intern_format(capture->job, "%.*s:%.*s",
						     PD_SPAN_ARGUMENTS(format.system),
						     PD_SPAN_ARGUMENTS(format.name)),
			    capture->job);
	pd_for_each(event, &capture->header.events) {
		const struct pd_name *name = pd_hash_get(&names, (*event)->attr.config, 0);

		if (name && (*event)->attr.type == PD_TYPE_TRACEPOINT)
			pd_capture_name_event(capture, *event, pd_name_span(name),
					      PD_NAMED_BY_TRACEPOINT_FORMAT);
	}
}

static void apply_list(struct pd_capture *capture, u32 id, void (*on_element)(void *, const void *))
{
	pd_header_list_feature(&capture->header, id, on_element, &(struct listing){ capture, 0 });
}

static u64 bytes_to_match(const struct pd_capture *capture)
{
	static const u32 ids[] = { PD_FEATURE_EVENT_DESC, PD_FEATURE_GROUP_DESC,
				   PD_FEATURE_SIMPLEPERF_META_INFO, PD_FEATURE_TRACING_DATA };
	u64 size = capture->header.event_type_names.count;

	for (size_t i = 0; i < PD_COUNT(ids); i++) {
		const struct pd_feature *feature = pd_header_feature(&capture->header, ids[i]);

		size += feature ? feature->bytes.count : 0;
	}
	return size ? size + capture->header.events.count * BYTES_PER_EVENT : 0;
}

void pd_apply_features_to_events(struct pd_capture *capture)
{
	bool has_changed = capture->events_need_features;

	pd_header_will_change(&capture->header);
	capture->events_need_features = false;
	if (has_changed && capture->read.bytes_matched > MAX_BYTES_MATCHED) {
		pd_capture_warn(capture, "its header changes too often between records, so its "
					 "last events may lack their names and groups");
		return;
	}
	capture->read.bytes_matched += has_changed ? bytes_to_match(capture) : 0;
	name_by_type_table(capture);
	apply_list(capture, PD_FEATURE_EVENT_DESC, name_described_event);
	apply_list(capture, PD_FEATURE_GROUP_DESC, form_group);
	apply_list(capture, PD_FEATURE_SIMPLEPERF_META_INFO, apply_simpleperf_info);
	name_tracepoints(capture);
}
