#include "writers/json/metadata.h"

#include "arch/coresight.h"
#include "format/layout/tracing_data.h"

#define PERF_JSON_VERSION 1

/* From the capture, not the feature, because a pipe has records for them instead. */
static void add_build_ids(json_object *headers, const struct pd_capture *capture)
{
	struct pd_job *job = capture->job;
	json_object *list =
		capture->build_ids.count ? pd_json_add_array(headers, "build-ids", job) : NULL;

	pd_for_each(entry, &capture->build_ids) {
		json_object *object = pd_json_add_object(list, NULL, job);

		pd_json_add_value(object, "path", pd_name_value(entry->path), job);
		pd_json_add_value(object, "build_id", pd_build_id_value(&entry->id), job);
		pd_json_add_text(object, "cpumode", pd_cpumode_name(entry->cpumode), job);
	}
}

static void add_tracing_data(json_object *headers, const struct pd_feature *feature,
			     struct pd_job *job)
{
	struct pd_tracing_data data;

	if (!pd_tracing_data_open(&data, pd_buffer_span(&feature->bytes)))
		return;
	json_object *object = pd_json_add_object(headers, "tracing-data", job);

	pd_json_add_text(object, "byte_order", pd_order_name(data.order), job);
	pd_json_add_value(object, "long_size", pd_unsigned(data.long_size), job);
	pd_json_add_value(object, "page_size", pd_unsigned(data.page_size), job);
}

static void add_feature_content(json_object *headers, const struct pd_capture *capture,
				const struct pd_feature *feature)
{
	struct pd_json_sink sink = pd_json_sink(headers, capture->job);
	struct pd_feature_fields fields;

	if (feature->id == PD_FEATURE_TRACING_DATA)
		add_tracing_data(headers, feature, capture->job);
	else if (!feature->opaque && feature->id != PD_FEATURE_BUILD_ID &&
		 feature->id != PD_FEATURE_EVENT_DESC &&
		 (feature->id != PD_FEATURE_HOSTNAME || capture->hostname))
		pd_capture_walk_feature(capture, feature, &(struct pd_walk){ .sink = &sink.end },
					&fields);
}

static void add_features(json_object *headers, const struct pd_capture *capture)
{
	struct pd_job *job = capture->job;

	pd_for_each(feature, &capture->features)
		add_feature_content(headers, capture, feature);
	add_build_ids(headers, capture);
	json_object *names = pd_json_add_array(headers, "features", job);
	json_object *unknown = pd_json_add_array(headers, "unknown-features", job);

	pd_for_each(feature, &capture->features) {
		if (pd_feature_layout(feature->id))
			pd_json_add_text(names, NULL, pd_feature_layout(feature->id)->name, job);
		else
			pd_json_add_value(unknown, NULL, pd_unsigned(feature->id), job);
	}
}

void pd_json_add_headers(json_object *root, const struct pd_capture *capture)
{
	struct pd_job *job = capture->job;
	json_object *headers = pd_json_add_object(root, "headers", job);
	char date[PD_DATE_SIZE];

	pd_json_add_value(headers, "header-version", pd_unsigned(capture->header_version), job);
	pd_json_add_text(headers, "captured-on", pd_capture_date(capture, date) ? date : NULL, job);
	pd_json_add_value(headers, "data-offset", pd_unsigned(capture->data_offset), job);
	pd_json_add_value(headers, "data-size", pd_unsigned(capture->data_size), job);
	pd_json_add_value(headers, "feat-offset",
			  pd_unsigned(capture->data_offset + capture->data_size), job);
	pd_json_add_text(headers, "container", capture->container, job);
	pd_json_add_text(headers, "byte-order", pd_order_name(capture->order), job);
	add_features(headers, capture);
}

static void add_event(json_object *events, const struct pd_event *event, struct pd_job *job)
{
	json_object *object = pd_json_add_object(events, NULL, job);
	struct pd_json_sink sink = pd_json_sink(object, job);
	struct pd_attr attr = event->attr;

	pd_json_add_value(object, "name", pd_name_value(event->name), job);
	pd_describe_attr(&(struct pd_walk){ .sink = &sink.end }, &attr,
			 PD_ATTR_SIZE_KNOWN + (u32)attr.newer_fields.size);
	json_object *recorded = pd_json_add_array(object, "sample_fields", job);

	for (unsigned bit = 0; pd_sample_type_name(bit); bit++)
		if (attr.sample_type & PD_BIT(bit))
			pd_json_add_text(recorded, NULL, pd_sample_type_name(bit), job);
	pd_json_add_value(object, "group_leader",
			  pd_name_value(event->leader ? event->leader->name : NULL), job);
	pd_json_add_value(object, "unit", pd_name_value(event->unit), job);
	pd_json_add_value(object, "scale", event->scale != 0 ? pd_real(event->scale) : PD_NO_VALUE,
			  job);
	json_object *ids = pd_json_add_array(object, "ids", job);

	pd_for_each(id, &event->ids)
		pd_json_add_value(ids, NULL, pd_unsigned(*id), job);
}

void pd_json_add_preamble(json_object *root, const struct pd_capture *capture)
{
	struct pd_job *job = capture->job;

	pd_json_add_value(root, "linux-perf-json-version", pd_unsigned(PERF_JSON_VERSION), job);
	pd_json_add_value(root, "pdconv-schema", pd_unsigned(PD_JSON_SCHEMA), job);
	pd_json_add_headers(root, capture);
	json_object *events = pd_json_add_array(root, "events", job);

	pd_for_each(event, &capture->events)
		add_event(events, *event, job);
}

static void add_event_totals(json_object *summary, const struct pd_capture *capture)
{
	struct pd_job *job = capture->job;
	json_object *events = pd_json_add_array(summary, "events", job);

	pd_for_each(event, &capture->events) {
		json_object *object = pd_json_add_object(events, NULL, job);

		pd_json_add_value(object, "name", pd_name_value((*event)->name), job);
		pd_json_add_value(object, "samples", pd_unsigned((*event)->samples), job);
		pd_json_add_value(object, "period", pd_unsigned((*event)->total_period), job);
	}
}

static void add_unfinished_stacks(json_object *summary, const struct pd_capture *capture)
{
	json_object *causes = pd_json_add_object(summary, "unfinished_stacks", capture->job);

	for (enum pd_stack_end end = PD_STACK_COMPLETE + 1; end < PD_STACK_END_COUNT; end++)
		if (capture->totals.stacks[end])
			pd_json_add_value(causes, pd_stack_end_name(end),
					  pd_unsigned(capture->totals.stacks[end]), capture->job);
}

static void add_record_counts(json_object *summary, const struct pd_capture *capture)
{
	struct pd_job *job = capture->job;
	json_object *records = pd_json_add_object(summary, "records", job);
	size_t count;
	PD_AUTO_FREE struct pd_record_count *counts = pd_capture_record_counts(capture, &count);

	for (size_t i = 0; counts && i < count; i++)
		pd_json_add_value(records, counts[i].name, pd_unsigned(counts[i].count), job);
}

static void add_dsos(json_object *summary, const struct pd_capture *capture)
{
	struct pd_job *job = capture->job;
	json_object *objects = pd_json_add_array(summary, "objects", job);

	pd_for_each(item, &capture->dsos) {
		const struct pd_dso *dso = *item;

		if (!pd_dso_was_used(dso))
			continue;
		json_object *entry = pd_json_add_object(objects, NULL, job);

		pd_json_add_value(entry, "dso", pd_name_value(dso->name), job);
		pd_json_add_value(entry, "path", pd_name_value(dso->path), job);
		pd_json_add_value(entry, "build_id", pd_build_id_value(&dso->build_id), job);
		pd_json_add_value(entry, "samples", pd_unsigned(dso->samples), job);
		pd_json_add_text(entry, "symbols", pd_symbol_status_name(dso->status), job);
		if (dso->has_only_exports)
			pd_json_add_value(entry, "only_exports", pd_boolean(true), job);
		pd_json_add_value(entry, "symbol_file", pd_name_value(dso->source), job);
	}
}

json_object *pd_json_add_summary(json_object *root, const struct pd_capture *capture)
{
	struct pd_job *job = capture->job;
	const struct pd_totals *totals = &capture->totals;
	json_object *summary = pd_json_add_object(root, "summary", job);

	pd_json_add_value(summary, "samples", pd_unsigned(totals->samples), job);
	pd_json_add_value(summary, "lost_samples", pd_unsigned(totals->lost_samples), job);
	pd_json_add_value(summary, "lost_records", pd_unsigned(totals->lost_records), job);
	pd_json_add_value(summary, "unknown_records", pd_unsigned(totals->unknown_records), job);
	pd_json_add_value(summary, "complete", pd_boolean(!capture->damaged), job);
	if (capture->origin.damage)
		pd_json_add_value(summary, "repaired", pd_boolean(true), job);
	json_object *warnings = pd_json_add_array(summary, "warnings", job);

	pd_for_each(note, &capture->notes)
		pd_json_add_value(warnings, NULL, pd_name_value(note->text), job);
	if (totals->first_time != PD_NO_TIME) {
		pd_json_add_value(summary, "first_timestamp", pd_unsigned(totals->first_time), job);
		pd_json_add_value(summary, "last_timestamp", pd_unsigned(totals->last_time), job);
	}
	add_event_totals(summary, capture);
	add_unfinished_stacks(summary, capture);
	add_record_counts(summary, capture);
	add_dsos(summary, capture);
	return summary;
}

static void add_trace_unit(json_object *object, const struct pd_coresight *coresight,
			   const struct pd_etm *unit, struct pd_job *job)
{
	static const char *const verdicts[] = { "correct", "faulty", "repaired", "undecidable" };
	struct pd_trace_id trace = pd_etm_trace_id(coresight, unit);
	const char *names[PD_ETM_MAX_OPTIONS];

	pd_json_add_value(object, "cpu", pd_unsigned(unit->cpu), job);
	pd_json_add_text(object, "kind", pd_etm_kind_name(unit->kind), job);
	pd_json_add_value(object, "trace_id", pd_unsigned(trace.id), job);
	pd_json_add_text(object, "trace_id_source",
			 trace.is_from_hardware ? "hardware" : "metadata", job);
	pd_json_add_value(object, "sink_id", trace.has_sink ? pd_hex(trace.sink) : PD_NO_VALUE,
			  job);
	for (size_t i = 0; i < unit->register_count; i++)
		pd_json_add_value(object, pd_etm_register_name(unit, i), pd_hex(unit->registers[i]),
				  job);
	if (unit->kind >= PD_ETM_V4) {
		pd_json_add_value(object, "trcconfigr_recorded", pd_hex(unit->recorded_config),
				  job);
		pd_json_add_text(object, "trcconfigr_status", verdicts[unit->verdict], job);
	}
	json_object *options = pd_json_add_array(object, "options", job);

	for (size_t i = 0, count = pd_etm_options(unit, names); i < count; i++)
		pd_json_add_text(options, NULL, names[i], job);
}

static void add_coresight(json_object *root, const struct pd_coresight *coresight,
			  struct pd_job *job)
{
	json_object *object = pd_json_add_object(root, "coresight", job);

	pd_json_add_value(object, "header_version", pd_unsigned(coresight->header_version), job);
	pd_json_add_value(object, "pmu_type", pd_unsigned(coresight->pmu_type), job);
	pd_json_add_value(object, "snapshot", pd_boolean(coresight->is_snapshot), job);
	json_object *cpus = pd_json_add_array(object, "cpus", job);

	pd_for_each(unit, &coresight->units)
		add_trace_unit(pd_json_add_object(cpus, NULL, job), coresight, unit, job);
}

void pd_json_add_ending(json_object *root, const struct pd_capture *capture)
{
	if (capture->coresight.is_present)
		add_coresight(root, &capture->coresight, capture->job);
	pd_json_add_summary(root, capture);
}
