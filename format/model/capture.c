#include "format/model/capture.h"

#include <inttypes.h>

#define MAX_EVENT_NAME 4096
#define MAX_SHARED_NAME 255
/* Past twice the memory budget, temporary files may take this many times the stored input. */
#define LARGEST_SPOOL_RATIO 1000

struct pd_capture *pd_capture_new(const char *name, struct pd_job *job)
{
	struct pd_capture *capture = pd_new(struct pd_capture, job);

	if (!capture)
		return NULL;
	capture->job = capture->header.job = job;
	capture->name = name;
	capture->header.input = pd_intern_text(job, name);
	capture->header.long_size = 8;
	capture->totals.first_time = capture->totals.last_time = PD_NO_TIME;
	return capture;
}

void pd_capture_free(struct pd_capture *capture)
{
	if (!capture)
		return;
	pd_header_free(&capture->header);
	pd_hash_free(&capture->read.other_records);
	pd_free(capture->totals.events.items);
	pd_free(capture->dsos.items);
	pd_free(capture->notes.items);
	pd_arena_free(&capture->arena);
	pd_free(capture);
}

bool pd_capture_refuse(const struct pd_capture *capture, const char *format, ...)
{
	PD_FORMAT_ARGUMENTS(text, format);

	return pd_fail(capture->job, PD_BAD_INPUT, "%s: %s", capture->name, text);
}

void pd_inherit_notes(struct pd_notes *heir, const struct pd_capture *capture)
{
	pd_for_each(note, &capture->notes)
		if (note->is_damage)
			pd_note_damage(capture->job, heir, PD_NO_OFFSET, "%s: %s", capture->name,
				       note->text->text);
		else
			pd_warn(capture->job, heir, "%s: %s", capture->name, note->text->text);
}

bool pd_add_read_counts(struct pd_read_counts *sum, const struct pd_read_counts *part,
			struct pd_job *job)
{
	sum->lost_samples += part->lost_samples;
	sum->lost_records += part->lost_records;
	sum->sample_records += part->sample_records;
	sum->unknown_records += part->unknown_records;
	for (struct pd_hash_entry *type = NULL;
	     (type = pd_hash_next(&part->other_records, type));) {
		struct pd_hash_entry *count =
			pd_hash_add(&sum->other_records, type->key, type->subkey, job);

		if (!count)
			return false;
		count->number += type->number;
	}
	return true;
}

bool pd_capture_may_spool(const struct pd_capture *capture, u64 size)
{
	u64 limit = PD_MAX(2 * PD_MIN(pd_budget_limit(capture->job), INT64_MAX),
			   LARGEST_SPOOL_RATIO * capture->read.stored_bytes);

	return size <= limit || pd_capture_refuse(capture,
						  "unpacked, it needs more than %" PRIu64
						  " MiB of temporary files; pass a larger "
						  "--memory-budget, which bounds those too",
						  limit >> 20);
}

struct pd_event *pd_capture_add_event(struct pd_capture *capture, const struct pd_attr *attr)
{
	if (capture->header.events.count == PD_MAX_EVENTS) {
		pd_capture_refuse(capture, "it has more events than the limit of %d",
				  PD_MAX_EVENTS);
		return NULL;
	}
	if (attr->sample_type & ~(u64)PD_SAMPLE_KNOWN)
		pd_capture_warn(
			capture,
			"its samples have fields newer than this pdconv, which were skipped");
	if (!pd_push(&capture->totals.events, (struct pd_cost){ 0 }, capture->job))
		return NULL;
	return pd_header_add_event(&capture->header, attr);
}

void pd_capture_name_event(struct pd_capture *capture, struct pd_event *event, struct pd_span name,
			   enum pd_name_source source)
{
	if (!name.size || source < event->name_source)
		return;
	/* Thousands of events can share one name, which is then stored for each. */
	if (name.size > (source == PD_NAMED_BY_RECORDER ? MAX_EVENT_NAME : MAX_SHARED_NAME)) {
		pd_capture_warn(capture, "passed over an event name that is too long to be one");
		return;
	}
	const struct pd_name *interned = pd_intern(capture->job, name);

	if (!interned)
		return;
	event->name = interned;
	event->name_source = source;
}

static int compare_record_types(const void *first_count, const void *second_count)
{
	const struct pd_record_count *first = first_count, *second = second_count;

	return first->type != second->type ? PD_COMPARE(first->type, second->type)
					   : strcmp(first->name, second->name);
}

struct pd_record_count *pd_list_record_counts(const struct pd_read_counts *read, size_t *count,
					      struct pd_job *job)
{
	const struct pd_hash *others = &read->other_records;
	struct pd_record_count *counts = pd_alloc(others->count + 1, sizeof(*counts), job);

	*count = 0;
	if (!counts)
		return NULL;
	counts[(*count)++] =
		(struct pd_record_count){ PD_RECORD_SAMPLE, "sample", read->sample_records };
	for (struct pd_hash_entry *entry = NULL; (entry = pd_hash_next(others, entry));) {
		struct pd_record_count *next = &counts[(*count)++];

		*next = (struct pd_record_count){ (u32)entry->key, "", entry->number };
		if (entry->subkey)
			snprintf(next->name, sizeof(next->name), "unknown_%" PRIu32, next->type);
		else
			snprintf(next->name, sizeof(next->name), "%s",
				 pd_record_layout(next->type)->name);
	}
	qsort(counts, *count, sizeof(*counts), compare_record_types);
	return counts;
}

bool pd_capture_losses(const struct pd_capture *capture, char text[PD_LOSSES_SIZE])
{
	const struct pd_read_counts *read = &capture->read;
	u64 lost = pd_lost_count(read);

	snprintf(text, PD_LOSSES_SIZE, "%" PRIu64 " %s%s lost while recording", lost,
		 read->lost_records > read->lost_samples ? "record" : "sample",
		 lost == 1 ? " was" : "s were");
	return lost;
}
