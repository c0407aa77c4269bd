#include "readers/perf/features.h"

#include "format/base/list.h"
#include "format/layout/binary.h"
#include "format/layout/tracing_data.h"

#include <inttypes.h>
#include <stdio.h>

/* The table is keyed by config alone, so it is no help where generic events share theirs. */
void pd_name_event_type(struct pd_capture *capture, u64 config, struct pd_span name)
{
	pd_for_each(event, &capture->events)
		if ((*event)->attr.config == config && ((*event)->attr.type == PD_TYPE_TRACEPOINT ||
							(*event)->attr.type >= PD_TYPE_RAW))
			pd_capture_name_event(capture, *event, name, PD_NAMED_BY_TYPE_TABLE);
}

/* A walk over a feature's list, as the callback sees it. */
struct listing {
	struct pd_capture *capture;
	size_t index;
};

static void add_build_id(void *context, const void *entry)
{
	pd_capture_add_build_id(((struct listing *)context)->capture, entry);
}

static void name_described_event(void *context, const void *element)
{
	struct listing *listing = context;
	struct pd_capture *capture = listing->capture;
	const struct pd_event_desc *desc = element;
	struct pd_event *event = desc->has_id ? pd_capture_event(capture, desc->first_id) : NULL;

	if (!event && listing->index < capture->events.count)
		event = capture->events.items[listing->index];
	if (event)
		pd_capture_name_event(capture, event, desc->name, PD_NAMED_BY_RECORDER);
	listing->index++;
}

static void form_group(void *context, const void *element)
{
	struct listing *listing = context;
	const struct pd_group_desc *group = element;
	size_t count = listing->capture->events.count;
	bool branch_counters = false;

	/* Groups come in order and do not overlap. */
	if (group->leader < listing->index || group->leader >= count ||
	    group->members > count - group->leader)
		return;
	struct pd_event **members = listing->capture->events.items + group->leader;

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
	const struct pd_name *copy = pd_capture_intern(capture, lines);
	const char *line = copy ? copy->text : "";

	for (size_t i = 0; *line && i < capture->events.count; i++) {
		struct pd_span name = { (const u8 *)line, strcspn(line, ",\n") };
		struct pd_event *event = capture->events.items[i];

		if (event->attr.type == PD_TYPE_TRACEPOINT || event->attr.type >= PD_TYPE_RAW)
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
		capture->start_date = date;
	if (pd_span_is(pair->key, "event_type_info"))
		name_simpleperf_events(capture, pair->value);
}

static void name_tracepoints(struct pd_capture *capture)
{
	const struct pd_feature *feature = pd_capture_feature(capture, PD_FEATURE_TRACING_DATA);
	PD_SCOPED(pd_hash_free) struct pd_hash names = { 0 };
	struct pd_tracing_data data;
	struct pd_tracepoint_format format;

	if (!feature || !pd_tracing_data_open(&data, pd_buffer_span(&feature->bytes)))
		return;
	while (pd_tracing_data_next(&data, &format))
		pd_hash_put(&names, format.id, 0,
			    (void *)pd_capture_format(capture, "%.*s:%.*s",
						      PD_SPAN_ARGUMENTS(format.system),
						      PD_SPAN_ARGUMENTS(format.name)),
			    capture->error);
	pd_for_each(event, &capture->events) {
		const struct pd_name *name = pd_hash_get(&names, (*event)->attr.config, 0);

		if (name && (*event)->attr.type == PD_TYPE_TRACEPOINT)
			pd_capture_name_event(capture, *event, pd_name_span(name),
					      PD_NAMED_BY_TRACEPOINT_FORMAT);
	}
}

static void apply_list(struct pd_capture *capture, u32 id, void (*on_element)(void *, const void *))
{
	const struct pd_feature *feature = pd_capture_feature(capture, id);
	struct listing listing = { capture, 0 };
	struct pd_walk walk = { .on_element = on_element, .context = &listing };
	struct pd_feature_fields fields;

	if (feature)
		pd_capture_walk_feature(capture, feature, &walk, &fields);
}

void pd_apply_features_to_events(struct pd_capture *capture)
{
	capture->events_need_features = false;
	apply_list(capture, PD_FEATURE_EVENT_DESC, name_described_event);
	apply_list(capture, PD_FEATURE_GROUP_DESC, form_group);
	apply_list(capture, PD_FEATURE_SIMPLEPERF_META_INFO, apply_simpleperf_info);
	name_tracepoints(capture);
}

static void note_repaired_register(void *context, const void *element)
{
	struct pd_capture *capture = ((struct listing *)context)->capture;
	const struct pd_repaired_register *repaired = element;
	struct pd_hash_entry *entry =
		pd_hash_add(&capture->origin.trcconfigr, repaired->cpu, 0, capture->error);

	if (entry)
		entry->number = repaired->recorded;
}

static void apply_origin(struct pd_capture *capture, const struct pd_origin_fields *origin)
{
	if (origin->version != PD_ORIGIN_VERSION) {
		pd_capture_refuse(
			capture,
			"it was normalized to version %" PRIu32
			" of the format, and this pdconv reads version %d; use a newer one",
			origin->version, PD_ORIGIN_VERSION);
		return;
	}
	capture->origin.is_present = true;
	capture->payload_order = pd_span_is(origin->byte_order, "big") ? PD_BIG : PD_LITTLE;
	capture->origin.date = origin->date;
	/* Without a date, no file of this host counts as older than the capture. */
	capture->file_date = PD_MAX(origin->date, 1);
	if (origin->first_sample_time && capture->totals.first_time == PD_NO_TIME)
		capture->totals.first_time = capture->totals.last_time = origin->first_sample_time;
	if (origin->damage.size) {
		capture->origin.damage = pd_capture_intern(capture, origin->damage);
		pd_capture_warn(capture, "it was made from a damaged or unfinished capture, so "
					 "samples may be missing ('pdconv info' has the details)");
	}
	apply_list(capture, PD_FEATURE_PDCONV_ORIGIN, note_repaired_register);
}

static void apply_fields(struct pd_capture *capture, u32 id, const struct pd_feature_fields *fields)
{
	if (id == PD_FEATURE_HOSTNAME)
		capture->hostname =
			fields->text.size ? pd_capture_intern(capture, fields->text) : NULL;
	else if (id == PD_FEATURE_PDCONV_ORIGIN)
		apply_origin(capture, &fields->origin);
	else if (id == PD_FEATURE_OSRELEASE)
		capture->os_release = pd_capture_intern(capture, fields->text);
	else if (id == PD_FEATURE_ARCH)
		capture->arch = pd_capture_intern(capture, fields->text);
	else if (id == PD_FEATURE_NRCPUS)
		capture->cpus_available = fields->cpus_available;
	else if (id == PD_FEATURE_E_MACHINE)
		capture->elf_machine = fields->elf_machine;
	else if (id == PD_FEATURE_CLOCK_DATA)
		capture->start_date = fields->wall_time;
}

/* The first build id tables had no pid, which puts the path where the id's size is now. */
static bool lacks_build_id_pids(struct pd_span table)
{
	const size_t path_at = PD_RECORD_HEADER_SIZE + 24;

	return table.size > path_at && !pd_load_u32(table.data + path_at - 4, PD_LITTLE) &&
	       (table.data[path_at] == '/' || table.data[path_at] == '[');
}

static void add_build_id_pids(struct pd_capture *capture, struct pd_buffer *table)
{
	struct pd_cursor cursor = pd_cursor_over(pd_buffer_span(table), capture->order);
	struct pd_buffer upgraded = { 0 };
	struct pd_binary_sink sink = pd_binary_sink(&upgraded, capture->order, capture->error);

	while (pd_cursor_left(&cursor)) {
		struct pd_build_id_entry entry = { .pid = -1 };

		pd_take_u32(&cursor);
		entry.misc = (u16)pd_take(&cursor, 2);
		u64 path_size = pd_take(&cursor, 2) - PD_RECORD_HEADER_SIZE - 24;

		entry.id = pd_build_id_of(pd_take_bytes(&cursor, 24));
		entry.path = pd_span_before_nul(pd_take_bytes(&cursor, path_size));
		if (!cursor.overrun)
			pd_describe_build_id_entry(&(struct pd_walk){ .sink = &sink.end }, &entry);
	}
	pd_buffer_free(table);
	*table = upgraded;
}

/* simpleperf's index of traces is perf's without the count. */
static void add_auxtrace_count(struct pd_capture *capture, struct pd_buffer *index)
{
	const size_t entry_size = 2 * sizeof(u64), size = index->count;

	if (size % entry_size || !pd_buffer_extend(index, sizeof(u64), capture->error))
		return;
	memmove(index->items + sizeof(u64), index->items, size);
	pd_store(index->items, sizeof(u64), size / entry_size, capture->order);
}

bool pd_take_in_feature(struct pd_capture *capture, u32 id, struct pd_buffer *bytes)
{
	struct pd_feature_fields fields;
	struct pd_walk walk = { 0 };

	if (id == PD_FEATURE_BUILD_ID && lacks_build_id_pids(pd_buffer_span(bytes)))
		add_build_id_pids(capture, bytes);
	if (id == PD_FEATURE_AUXTRACE)
		add_auxtrace_count(capture, bytes);
	if (!pd_capture_set_feature(capture, id, bytes))
		return false;
	struct pd_feature *feature = pd_capture_feature(capture, id);

	feature->opaque |= !pd_capture_walk_feature(capture, feature, &walk, &fields);
	if (!feature->opaque)
		apply_fields(capture, id, &fields);
	else if (walk.misfit && feature->bytes.count) /* perf leaves some empty */
		pd_capture_warn(capture, "skipped the header feature %s, whose '%s' does not fit",
				pd_feature_layout(id)->name, walk.misfit);
	if (id == PD_FEATURE_BUILD_ID)
		apply_list(capture, id, add_build_id);
	capture->events_need_features = true;
	return !pd_failed(capture->error);
}
