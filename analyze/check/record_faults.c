#include "analyze/check/record_faults.h"

struct visit {
	struct pd_record_faults *found;
	struct pd_capture *capture;
	const struct pd_record *record;
};

/* TRBE, whose trace is raw, flags a collision where it stood still with a full buffer. */
static bool tells_of_gap(u64 aux_flags)
{
	return (aux_flags & PD_AUX_HAS_GAP) ||
	       ((aux_flags & PD_AUX_COLLISION) && (aux_flags & PD_AUX_RAW));
}

static void count(const struct visit *visit, enum pd_record_fault fault, u64 detail)
{
	struct pd_fault_count *counted = &visit->found->faults[fault];

	if (!counted->count++)
		*counted = (struct pd_fault_count){ 1, visit->record->offset, detail };
}

/* Where no event lists its ids, as in old captures of one event, none can be told from a stray. */
static void check_id(const struct visit *visit, u64 id)
{
	if (id && visit->capture->header.events_by_id.count &&
	    !pd_header_event(&visit->capture->header, id))
		count(visit, PD_FAULT_STRAY_ID, id);
}

/*
 * Buffers are per CPU or per thread, so only the samples that share both must be in order. An id
 * stands for a buffer too. With neither, a thread that moved cannot be told from a clock that did.
 */
static bool runs_backwards(const struct visit *visit, const struct pd_raw_sample *sample)
{
	const struct pd_event *event = visit->record->event;
	bool has_cpu = event->attr.sample_type & PD_SAMPLE_CPU;

	if ((!has_cpu && !sample->id.id) || (event->attr.flags & PD_ATTR_WRITE_BACKWARD))
		return false;
	struct pd_hash_entry *last = pd_hash_add(
		&visit->found->last_times, has_cpu ? (u32)sample->id.cpu : sample->id.id,
		(u64)event->index << 32 | (u32)sample->id.tid, visit->capture->job);

	if (!last)
		return false;
	u64 before = last->number;

	last->number = sample->id.time;
	if (sample->id.time < before)
		count(visit, PD_FAULT_BACKWARDS, before - sample->id.time);
	return sample->id.time < before;
}

/* If a sample still decodes without its last word, its attr does not describe all of it. */
static bool has_surplus(const struct pd_record *record, struct pd_raw_sample *sample)
{
	const struct pd_attr *attr = &record->event->attr;
	struct pd_span shorter = { record->body.data, record->body.size - sizeof(u64) };

	return record->body.size >= sizeof(u64) && !(attr->sample_type & ~(u64)PD_SAMPLE_KNOWN) &&
	       !(attr->branch_sample_type & PD_BRANCH_HW_INDEX) &&
	       pd_sample_decode(record->event->layout, shorter, record->order, sample);
}

static void check_sample(const struct visit *visit)
{
	const struct pd_record *record = visit->record;
	struct pd_raw_sample *sample = &visit->found->sample;

	/* The resolver reports one that is too short. */
	if (!pd_sample_decode(record->event->layout, record->body, record->order, sample))
		return;
	check_id(visit, sample->id.id);
	if (record->time && record->time != PD_NO_TIME && !runs_backwards(visit, sample) &&
	    record->time < visit->found->released_until)
		count(visit, PD_FAULT_LATE, visit->found->released_until - record->time);
	if (has_surplus(record, sample))
		count(visit, PD_FAULT_SURPLUS, 0);
}

static void note_map(const struct visit *visit, const struct pd_mmap *mmap)
{
	/* The kernel's name is followed by that of its reference symbol. */
	bool is_kernel = pd_span_starts_with(mmap->path, PD_KERNEL_NAME);
	const struct pd_name *path =
		pd_intern(visit->capture->job, is_kernel ? pd_span_of(PD_KERNEL_NAME) : mmap->path);
	struct pd_hash_entry *first =
		path ? pd_hash_add(&visit->found->map_offsets, path->id, 0, visit->capture->job)
		     : NULL;

	if (first && !first->number)
		first->number = visit->record->offset;
}

static void check_other(const struct visit *visit)
{
	const struct pd_record *record = visit->record;
	struct pd_record_fields fields;

	pd_record_decode(record, &fields);
	if (record->type == PD_RECORD_MMAP || record->type == PD_RECORD_MMAP2)
		note_map(visit, &fields.mmap);
	if (record->type == PD_RECORD_LOST)
		check_id(visit, fields.lost.id);
	if (record->type == PD_RECORD_STAT)
		check_id(visit, fields.stat.id);
	if (record->type == PD_RECORD_THROTTLE)
		count(visit, PD_FAULT_THROTTLED, 0);
	if (record->type == PD_RECORD_AUX && tells_of_gap(fields.aux.flags))
		count(visit, PD_FAULT_TRACE_GAP, 0);
	if ((record->type == PD_RECORD_LOST || (record->type == PD_RECORD_LOST_SAMPLES &&
						!(record->misc & PD_MISC_LOST_TO_BPF_FILTER))) &&
	    fields.lost.count)
		count(visit, PD_FAULT_LOST, 0);
}

bool pd_check_record(struct pd_record_faults *found, struct pd_capture *capture,
		     const struct pd_record *record)
{
	struct visit visit = { found, capture, record };

	if (record->opaque) {
		count(&visit, PD_FAULT_UNKNOWN, record->type);
	} else if (record->type == PD_RECORD_FINISHED_ROUND) {
		found->released_until = found->newest_at_last_round;
		found->newest_at_last_round = found->newest_time;
	} else if (record->type == PD_RECORD_SAMPLE) {
		check_sample(&visit);
	} else {
		check_other(&visit);
	}
	if (record->time != PD_NO_TIME)
		found->newest_time = PD_MAX(found->newest_time, record->time);
	return !pd_failed(capture->job);
}

void pd_record_faults_free(struct pd_record_faults *found)
{
	pd_hash_free(&found->last_times);
	pd_hash_free(&found->map_offsets);
}
