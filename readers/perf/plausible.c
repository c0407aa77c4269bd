#include "readers/perf/plausible.h"

#include "format/base/clock.h"
#include "readers/perf/intake.h"

#define LARGEST_PID (1 << 22) /* the kernel's limit */
#define LONGEST_LIKELY_PAUSE (3600ULL * PD_NS_PER_SECOND)

static bool is_likely_task(s32 id)
{
	return id >= -1 && id <= LARGEST_PID;
}

static bool is_likely(const struct pd_event *event, const struct pd_sample_id *id, u64 last_time)
{
	u64 pause = PD_MAX(id->time, last_time) - PD_MIN(id->time, last_time);

	if (id->id && event->header->events_by_id.count && !pd_header_event(event->header, id->id))
		return false;
	return is_likely_task(id->pid) && is_likely_task(id->tid) &&
	       (!last_time || !(event->attr.sample_type & PD_SAMPLE_TIME) ||
		(id->time && pause <= LONGEST_LIKELY_PAUSE));
}

static bool decode(const struct pd_capture *capture, struct pd_record *record,
		   struct pd_record_fields *fields)
{
	if (record->type < PD_RECORD_FIRST_USER)
		record->event = pd_event_of_sample_id(capture, record);
	return pd_record_layout(record->type) && !pd_record_decode(record, fields);
}

size_t pd_explained_size(const struct pd_capture *capture, struct pd_record record)
{
	struct pd_record_fields fields;

	if (record.type == PD_RECORD_SAMPLE) {
		const struct pd_event *event = pd_event_of_sample(capture, &record);
		size_t size = event ? pd_sample_size(event->layout, record.body, record.order) : 0;

		return size <= record.body.size ? size : 0;
	}
	if (!decode(capture, &record, &fields))
		return 0;
	/* Its ids go on to wherever the record ends. */
	if (record.type == PD_RECORD_ATTR)
		return fields.attr.size;
	return record.body.size - fields.extra.size;
}

bool pd_reads_as_sample(const struct pd_capture *capture, struct pd_record record, u64 last_time)
{
	const struct pd_event *event = pd_event_of_sample(capture, &record);
	struct pd_raw_sample sample = { 0 };

	return event && pd_sample_decode(event->layout, record.body, record.order, &sample) &&
	       is_likely(event, &sample.id, last_time);
}

bool pd_is_whole_sample(const struct pd_capture *capture, struct pd_record record, u64 last_time)
{
	const struct pd_event *event = pd_event_of_sample(capture, &record);

	return event && record.body.size && pd_cpumode_of(record.misc) &&
	       pd_sample_is_exact(event, &record) && pd_reads_as_sample(capture, record, last_time);
}

bool pd_fits_its_type(const struct pd_capture *capture, struct pd_record record, u64 last_time)
{
	struct pd_record_fields fields;

	if (!decode(capture, &record, &fields) ||
	    (record.type == PD_RECORD_AUX && fields.aux.flags > UINT16_MAX))
		return false;
	/* Some samples have just the fields of these, but only a sample has a mode. */
	if ((record.type == PD_RECORD_LOST_SAMPLES || record.type == PD_RECORD_READ) &&
	    pd_cpumode_of(record.misc))
		return false;
	if (!record.event || !record.event->sample_id_size)
		return pd_is_blank(fields.extra);
	if (fields.sample_id.time)
		return !fields.extra.size && is_likely(record.event, &fields.sample_id, last_time);
	/* One that the recorder made up has no time, and may be padded. */
	return fields.has_sample_id && pd_is_blank(fields.extra) &&
	       is_likely(record.event, &fields.sample_id, 0);
}
