#include "writers/json/metadata.h"

#include "arch/arch.h"
#include "arch/coresight.h"
#include "format/layout/tracing_data.h"
#include "writers/json/walk_sink.h"

#define PERF_JSON_VERSION 1

/* From the header's table, not the feature, because a pipe has records for them instead. */
static void add_build_ids(struct pd_json *json, const struct pd_header *header)
{
	if (!header->build_ids.count)
		return;
	pd_json_open(json, "build-ids", "[]");
	pd_for_each(entry, &header->build_ids) {
		pd_json_open(json, NULL, "{}");
		pd_json_add_name(json, "path", entry->path);
		pd_json_add(json, "build_id", pd_build_id_value(&entry->id));
		pd_json_add_text(json, "cpumode", pd_cpumode_name(entry->cpumode));
		pd_json_close(json);
	}
	pd_json_close(json);
}

static void add_tracing_data(struct pd_json *json, const struct pd_feature *feature)
{
	struct pd_tracing_data data;

	if (!pd_tracing_data_open(&data, pd_buffer_span(&feature->bytes)))
		return;
	pd_json_open(json, "tracing-data", "{}");
	pd_json_add_text(json, "byte_order", pd_order_name(data.order));
	pd_json_add_count(json, "long_size", data.long_size);
	pd_json_add_count(json, "page_size", data.page_size);
	pd_json_close(json);
}

static void add_feature(struct pd_json *json, const struct pd_header *header,
			const struct pd_feature *feature, bool is_short)
{
	struct pd_json_sink sink =
		pd_json_sink(json, is_short && feature->id != PD_FEATURE_CMDLINE);
	struct pd_feature_fields fields;
	unsigned depth = json->depth;

	if (feature->id == PD_FEATURE_TRACING_DATA && !is_short)
		add_tracing_data(json, feature);
	if (feature->opaque || feature->id == PD_FEATURE_TRACING_DATA ||
	    feature->id == PD_FEATURE_BUILD_ID || feature->id == PD_FEATURE_EVENT_DESC ||
	    (feature->id == PD_FEATURE_HOSTNAME && !header->hostname))
		return;
	pd_header_walk_feature(header, feature, &(struct pd_walk){ .sink = &sink.end }, &fields);
	while (json->depth > depth) /* the walk met a field that does not fit */
		pd_json_close(json);
}

static void add_feature_names(struct pd_json *json, const struct pd_header *header)
{
	pd_json_open(json, "features", "[]");
	pd_for_each(feature, &header->features)
		if (pd_feature_layout(feature->id))
			pd_json_add_text(json, NULL, pd_feature_layout(feature->id)->name);
	pd_json_close(json);
	pd_json_open(json, "unknown-features", "[]");
	pd_for_each(feature, &header->features)
		if (!pd_feature_layout(feature->id))
			pd_json_add_count(json, NULL, feature->id);
	pd_json_close(json);
}

void pd_json_add_headers(struct pd_json *json, const struct pd_header *header, bool is_short)
{
	char date[PD_DATE_SIZE];

	pd_json_open(json, "headers", "{}");
	pd_json_add_count(json, "header-version", header->version);
	pd_json_add_text(json, "captured-on", pd_header_date(header, date) ? date : NULL);
	pd_json_add_count(json, "data-offset", header->data_offset);
	pd_json_add_count(json, "data-size", header->data_size);
	pd_json_add_count(json, "feat-offset", header->data_offset + header->data_size);
	pd_json_add_text(json, "container", header->container);
	if (strcmp(header->container, PD_MERGED_CONTAINER) != 0)
		pd_json_add_text(json, "byte-order", pd_order_name(header->order));
	pd_for_each(feature, &header->features)
		add_feature(json, header, feature, is_short);
	if (!is_short) {
		add_build_ids(json, header);
		add_feature_names(json, header);
	}
	pd_json_close(json);
}

static void add_event(struct pd_json *json, const struct pd_event *event)
{
	struct pd_json_sink sink = pd_json_sink(json, false);
	struct pd_attr attr = event->attr;

	pd_json_open(json, NULL, "{}");
	pd_json_add_name(json, "name", event->name);
	pd_describe_attr(&(struct pd_walk){ .sink = &sink.end }, &attr,
			 PD_ATTR_SIZE_KNOWN + (u32)attr.newer_fields.size);
	pd_json_open(json, "sample_fields", "[]");
	for (unsigned bit = 0; pd_sample_type_name(bit); bit++)
		if (attr.sample_type & PD_BIT(bit))
			pd_json_add_text(json, NULL, pd_sample_type_name(bit));
	pd_json_close(json);
	pd_json_add_name(json, "group_leader", event->leader ? event->leader->name : NULL);
	pd_json_add_name(json, "unit", event->unit);
	pd_json_add(json, "scale", event->scale != 0 ? pd_real(event->scale) : PD_NO_VALUE);
	pd_json_open(json, "ids", "[]");
	pd_for_each(id, &event->ids)
		pd_json_add_count(json, NULL, *id);
	pd_json_close(json);
	pd_json_close(json);
}

void pd_json_add_preamble(struct pd_json *json, const struct pd_header *header)
{
	pd_json_add_count(json, "linux-perf-json-version", PERF_JSON_VERSION);
	pd_json_add_count(json, "pdconv-schema", PD_JSON_SCHEMA);
	pd_json_add_headers(json, header, false);
	pd_json_open(json, "events", "[]");
	pd_for_each(event, &header->events)
		add_event(json, *event);
	pd_json_close(json);
}

/* @capture may be NULL, here and in add_dsos(). */
static void add_event_totals(struct pd_json *json, const struct pd_capture *capture)
{
	pd_json_open(json, "events", "[]");
	for (size_t i = 0; capture && i < capture->header.events.count; i++) {
		pd_json_open(json, NULL, "{}");
		pd_json_add_name(json, "name", capture->header.events.items[i]->name);
		pd_json_add_count(json, "samples", capture->totals.events.items[i].samples);
		pd_json_add_count(json, "period", capture->totals.events.items[i].period);
		if (capture->header.events.items[i]->is_traced)
			pd_json_add(json, "traced", pd_boolean(true));
		pd_json_close(json);
	}
	pd_json_close(json);
}

static void add_assumed_arch(struct pd_json *json, const struct pd_capture *capture)
{
	const char *reason;
	const struct pd_arch *arch = capture ? pd_assumed_arch(capture, &reason) : NULL;

	if (arch)
		pd_json_add_text(json, "assumed_arch", arch->name);
}

static void add_unfinished_stacks(struct pd_json *json, const struct pd_sample_counts *totals)
{
	pd_json_open(json, "unfinished_stacks", "{}");
	for (enum pd_stack_end end = PD_STACK_COMPLETE + 1; end < PD_STACK_END_COUNT; end++)
		if (totals->stacks.ends[end])
			pd_json_add_count(json, pd_stack_end_name(end), totals->stacks.ends[end]);
	pd_json_close(json);
}

static void add_record_counts(struct pd_json *json, const struct pd_read_counts *read)
{
	size_t count;
	PD_AUTO_FREE struct pd_record_count *counts =
		pd_list_record_counts(read, &count, json->output->job);

	pd_json_open(json, "records", "{}");
	for (size_t i = 0; counts && i < count; i++)
		pd_json_add_count(json, counts[i].name, counts[i].count);
	pd_json_close(json);
}

static void add_dsos(struct pd_json *json, const struct pd_capture *capture, bool is_portable)
{
	pd_json_open(json, "objects", "[]");
	for (size_t i = 0; capture && i < capture->dsos.count; i++) {
		const struct pd_dso *dso = capture->dsos.items[i];

		if (!pd_dso_was_used(dso))
			continue;
		pd_json_open(json, NULL, "{}");
		/* As text: there may be very many, and as names they would all be kept escaped. */
		pd_json_add(json, "dso", pd_span_value(PD_TEXT, pd_name_span(dso->name)));
		pd_json_add(json, "path", pd_span_value(PD_TEXT, pd_name_span(dso->path)));
		pd_json_add(json, "build_id", pd_build_id_value(&dso->build_id));
		pd_json_add_count(json, "samples", dso->samples);
		pd_json_add_text(json, "symbols", pd_symbol_status_name(dso->status));
		if (dso->has_only_exports)
			pd_json_add(json, "only_exports", pd_boolean(true));
		pd_json_add_name(json, "symbol_file", is_portable ? NULL : dso->source);
		pd_json_close(json);
	}
	pd_json_close(json);
}

static void add_trace(struct pd_json *json, const struct pd_trace_counts *trace)
{
	pd_json_open(json, "trace", "{}");
	pd_json_add_text(json, "kind", trace->title);
	pd_json_add_count(json, "bytes", trace->bytes);
	pd_json_add(json, "decoded", pd_boolean(trace->is_decoded));
	pd_json_open(json, "gaps", "{}");
	for (enum pd_gap cause = 0; cause < PD_GAP_CAUSES; cause++)
		if (trace->gaps[cause])
			pd_json_add_count(json, pd_gap_name(cause), trace->gaps[cause]);
	pd_json_close(json);
	pd_json_close(json);
}

void pd_json_open_summary(struct pd_json *json, const struct pd_document *document,
			  bool is_portable)
{
	const struct pd_sample_counts *totals = pd_document_counts(document, totals);
	const struct pd_read_counts *read = pd_document_counts(document, read);

	pd_json_open(json, "summary", "{}");
	pd_json_add_count(json, "samples", totals->samples);
	pd_json_add_count(json, "lost_samples", read->lost_samples);
	pd_json_add_count(json, "lost_records", read->lost_records);
	pd_json_add_count(json, "unknown_records", read->unknown_records);
	pd_json_add(json, "complete", pd_boolean(!document->notes->has_damage));
	if (document->capture && document->capture->header.origin.damage)
		pd_json_add(json, "repaired", pd_boolean(true));
	pd_json_open(json, "warnings", "[]");
	pd_for_each(note, document->notes)
		pd_json_add_name(json, NULL, note->text);
	pd_json_close(json);
	if (totals->first_time != PD_NO_TIME) {
		pd_json_add_count(json, "first_timestamp", totals->first_time);
		pd_json_add_count(json, "last_timestamp", totals->last_time);
	}
	add_event_totals(json, document->capture);
	add_assumed_arch(json, document->capture);
	add_unfinished_stacks(json, totals);
	if (totals->stacks.by_frame_pointer)
		pd_json_add_count(json, "frame_pointer_stacks", totals->stacks.by_frame_pointer);
	if (document->capture && document->capture->trace.title)
		add_trace(json, &document->capture->trace);
	add_record_counts(json, read);
	add_dsos(json, document->capture, is_portable);
}

static void add_trace_unit(struct pd_json *json, const struct pd_coresight *coresight,
			   const struct pd_etm *unit)
{
	static const char *const verdicts[] = { "correct", "faulty", "repaired", "undecidable" };
	struct pd_trace_id trace = pd_etm_trace_id(coresight, unit);
	const char *names[PD_ETM_MAX_OPTIONS];

	pd_json_open(json, NULL, "{}");
	pd_json_add_count(json, "cpu", unit->cpu);
	pd_json_add_text(json, "kind", pd_etm_kind_name(unit->kind));
	pd_json_add_count(json, "trace_id", trace.id);
	pd_json_add_text(json, "trace_id_source", trace.is_from_hardware ? "hardware" : "metadata");
	pd_json_add(json, "sink_id", trace.has_sink ? pd_hex(trace.sink) : PD_NO_VALUE);
	for (size_t i = 0; i < unit->register_count; i++)
		pd_json_add(json, pd_etm_register_name(unit, i), pd_hex(unit->registers[i]));
	if (unit->kind >= PD_ETM_V4) {
		pd_json_add(json, "trcconfigr_recorded", pd_hex(unit->recorded_config));
		pd_json_add_text(json, "trcconfigr_status", verdicts[unit->verdict]);
	}
	pd_json_open(json, "options", "[]");
	for (size_t i = 0, count = pd_etm_options(unit, names); i < count; i++)
		pd_json_add_text(json, NULL, names[i]);
	pd_json_close(json);
	pd_json_close(json);
}

static void add_coresight(struct pd_json *json, const struct pd_coresight *coresight)
{
	pd_json_open(json, "coresight", "{}");
	pd_json_add_count(json, "header_version", coresight->header_version);
	pd_json_add_count(json, "pmu_type", coresight->pmu_type);
	pd_json_add(json, "snapshot", pd_boolean(coresight->is_snapshot));
	pd_json_open(json, "cpus", "[]");
	pd_for_each(unit, &coresight->units)
		add_trace_unit(json, coresight, unit);
	pd_json_close(json);
	pd_json_close(json);
}

void pd_json_add_ending(struct pd_json *json, struct pd_capture *capture)
{
	struct pd_document document = pd_document_of(capture);

	if (capture->header.coresight.is_present)
		add_coresight(json, &capture->header.coresight);
	pd_json_open_summary(json, &document, false);
	pd_json_close(json);
}
