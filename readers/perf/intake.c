#include "readers/perf/intake.h"

#include "arch/coresight.h"
#include "readers/perf/features.h"
#include "readers/perf/tool_counts.h"

#include <inttypes.h>

static bool take_in_sample(struct pd_capture *capture, struct pd_record *record)
{
	if (!capture->header.events.count) {
		pd_capture_damage(capture, record->offset,
				  "skipped a sample that no event attr describes");
		return false;
	}
	const struct pd_event *first = capture->header.events.items[0];
	int id_at = first->id_from_start;
	const struct pd_event *event = pd_event_of_sample(capture, record);

	if (event)
		return pd_take_in_sample_of(capture, event, record);
	if (id_at < 0) {
		pd_capture_warn(capture, "its samples do not say which event they belong to, so "
					 "all count for the first");
	} else if (record->body.size >= (size_t)id_at + sizeof(u64)) {
		pd_capture_damage(capture, record->offset,
				  "skipped a sample whose id, %" PRIu64 ", belongs to no event",
				  pd_load_u64(record->body.data + id_at, record->order));
		record->event = NULL;
		return false;
	}
	return pd_take_in_sample_of(capture, first, record);
}

const struct pd_event *pd_event_of_sample_id(const struct pd_capture *capture,
					     const struct pd_record *record)
{
	const struct pd_event *first =
		capture->header.events.count ? capture->header.events.items[0] : NULL;

	if (!first || first->id_from_end < 0 || record->body.size < (size_t)first->id_from_end)
		return first;
	const u8 *id = record->body.data + record->body.size - first->id_from_end;
	const struct pd_event *event =
		pd_header_event(&capture->header, pd_load_u64(id, record->order));

	return event ? event : first;
}

static bool take_in_kernel_record(struct pd_capture *capture, struct pd_record *record)
{
	struct pd_record_fields fields;

	record->event = pd_event_of_sample_id(capture, record);
	const char *misfit = pd_record_decode(record, &fields);

	if (misfit) {
		pd_capture_damage(capture, record->offset,
				  "skipped a record of type %s whose '%s' does not fit",
				  pd_record_layout(record->type)->name, misfit);
		return false;
	}
	if (fields.has_sample_id && (record->event->attr.sample_type & PD_SAMPLE_TIME))
		record->time = fields.sample_id.time;
	if (record->type == PD_RECORD_AUX_OUTPUT_HW_ID && fields.has_sample_id &&
	    (record->event->attr.sample_type & PD_SAMPLE_CPU)) {
		pd_header_will_change(&capture->header);
		pd_coresight_take_in_id(capture, fields.sample_id.cpu, fields.hardware_id);
	}
	if (record->type == PD_RECORD_LOST)
		capture->read.lost_records += fields.lost.count;
	if (record->type == PD_RECORD_LOST_SAMPLES && !(record->misc & PD_MISC_LOST_TO_BPF_FILTER))
		capture->read.lost_samples += fields.lost.count;
	return true;
}

static void add_id_to_newest_event(void *context, const void *id)
{
	struct pd_capture *capture = context;

	pd_header_add_event_id(&capture->header,
			       capture->header.events.items[capture->header.events.count - 1],
			       *(const u64 *)id);
}

static void add_id_by_index(void *context, const void *element)
{
	struct pd_capture *capture = context;
	const struct pd_pair *pair = element;

	if (pair->key < capture->header.events.count)
		pd_header_add_event_id(&capture->header, capture->header.events.items[pair->key],
				       pair->value);
}

static void update_event(struct pd_capture *capture, const struct pd_event_update *update)
{
	struct pd_event *event = pd_header_event(&capture->header, update->id);

	if (event && update->kind == PD_UPDATE_NAME)
		pd_capture_name_event(capture, event, update->text, PD_NAMED_BY_RECORDER);
	else if (event && update->kind == PD_UPDATE_UNIT)
		event->unit = pd_intern(capture->job, update->text);
	else if (event && update->kind == PD_UPDATE_SCALE)
		event->scale = update->scale;
}

static void copy_feature(struct pd_capture *capture, u32 id, struct pd_span content)
{
	struct pd_buffer bytes = { 0 };

	if (pd_buffer_append(&bytes, content, capture->job))
		pd_take_in_feature(capture, id, &bytes);
}

/* Only two features are empty; any other empty one marks the end of them. */
static void take_in_feature_record(struct pd_capture *capture,
				   const struct pd_record_fields *fields)
{
	u32 id = (u32)fields->feature_id;

	if (fields->extra.size || id == PD_FEATURE_BRANCH_STACK || id == PD_FEATURE_STAT)
		copy_feature(capture, id, fields->extra);
}

/* True if nothing is left of the record to pass on. */
static bool absorb(struct pd_capture *capture, const struct pd_record *record,
		   struct pd_record_fields *fields)
{
	switch (record->type) {
	case PD_RECORD_ATTR:
		if (pd_capture_add_event(capture, &fields->attr)) {
			pd_record_decode_list(record, fields, add_id_to_newest_event, capture);
			capture->events_need_features = true;
		}
		return true;
	case PD_RECORD_EVENT_TYPE:
		pd_name_event_type(capture, fields->event_type.id, fields->event_type.name);
		return true;
	case PD_RECORD_TRACING_DATA: /* old simpleperf keeps the payload inside the record */
		copy_feature(capture, PD_FEATURE_TRACING_DATA,
			     record->payload.size ? record->payload : fields->extra);
		return true;
	case PD_RECORD_SIMPLEPERF_TRACING_DATA:
		copy_feature(capture, PD_FEATURE_TRACING_DATA, fields->text);
		return true;
	case PD_RECORD_BUILD_ID:
		pd_header_add_build_id(&capture->header, &fields->build_id);
		return true;
	case PD_RECORD_FEATURE:
		take_in_feature_record(capture, fields);
		return true;
	case PD_RECORD_SIMPLEPERF_EVENT_ID:
		pd_record_decode_list(record, fields, add_id_by_index, capture);
		return true;
	default:
		return false;
	}
}

/* Old vendors' perfs sent their header in types that have since been given other meanings. */
static bool is_private_use(const struct pd_capture *capture, const struct pd_record *record)
{
	return !capture->header.events.count && record->type >= PD_RECORD_ID_INDEX &&
	       record->type < PD_RECORD_FEATURE;
}

/* Features and build ids see to that themselves. */
static bool changes_header(u32 type)
{
	return type == PD_RECORD_ATTR || type == PD_RECORD_EVENT_TYPE ||
	       type == PD_RECORD_EVENT_UPDATE || type == PD_RECORD_AUXTRACE_INFO ||
	       type == PD_RECORD_SIMPLEPERF_EVENT_ID;
}

static bool take_in_user_record(struct pd_capture *capture, struct pd_record *record)
{
	struct pd_record_fields fields;
	const char *misfit = pd_record_decode(record, &fields);

	if (misfit && record->type == PD_RECORD_ATTR) {
		pd_capture_damage(capture, record->offset,
				  "skipped an event attr whose '%s' does not fit", misfit);
		return false;
	}
	if (record->type == PD_RECORD_STAT_ROUND)
		capture->tool_counts.event = NULL;
	record->opaque = misfit || is_private_use(capture, record);
	if (record->opaque)
		return true;
	if (changes_header(record->type))
		pd_header_will_change(&capture->header);
	if (record->type == PD_RECORD_EVENT_UPDATE)
		update_event(capture, &fields.event_update);
	if (record->type == PD_RECORD_AUXTRACE_INFO &&
	    fields.auxtrace_kind == PD_AUXTRACE_CORESIGHT)
		pd_coresight_take_in(capture, record);
	if (record->type == PD_RECORD_STAT && !fields.stat.id)
		pd_identify_tool_count(capture, record, &fields.stat);
	return !absorb(capture, record, &fields);
}

static bool take_in_other(struct pd_capture *capture, struct pd_record *record)
{
	record->opaque = !pd_record_layout(record->type);
	if (!record->opaque &&
	    !(record->type < PD_RECORD_FIRST_USER ? take_in_kernel_record
						  : take_in_user_record)(capture, record))
		return false;
	struct pd_hash_entry *count = pd_hash_add(&capture->read.other_records, record->type,
						  record->opaque, capture->job);

	if (count)
		count->number++;
	capture->read.unknown_records += record->opaque;
	return count;
}

bool pd_take_in_any_record(struct pd_capture *capture, struct pd_record *record)
{
	bool passes = record->type == PD_RECORD_SAMPLE ? take_in_sample(capture, record)
						       : take_in_other(capture, record);

	if (passes && capture->events_need_features)
		pd_apply_features_to_events(capture);
	return passes;
}
