#include "format/model/capture.h"

#include "format/base/allowance.h"
#include "format/layout/binary.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <time.h>

#define NOTE_SIZE 900
#define MAX_DAMAGE_NOTES 20
#define MAX_EVENT_NAME 4096
#define MAX_SHARED_NAME 255
#define BYTES_PER_BUILD_ID 300 /* with the copies that a writer makes */

struct pd_capture *pd_capture_new(const char *name, struct pd_job *job)
{
	struct pd_capture *capture = pd_new(struct pd_capture, job);

	if (!capture)
		return NULL;
	capture->job = job;
	capture->name = name;
	capture->long_size = 8;
	capture->totals.first_time = capture->totals.last_time = PD_NO_TIME;
	return capture;
}

void pd_capture_free(struct pd_capture *capture)
{
	if (!capture)
		return;
	pd_for_each(event, &capture->events) {
		free((*event)->ids.items);
		for (int group = 0; group < PD_DYNAMIC_GROUPS; group++)
			free((*event)->dynamic_names[group].items);
	}
	pd_for_each(feature, &capture->features)
		pd_buffer_free(&feature->bytes);
	free(capture->events.items);
	free(capture->features.items);
	free(capture->build_ids.items);
	free(capture->dsos.items);
	free(capture->notes.items);
	pd_hash_free(&capture->events_by_id);
	pd_hash_free(&capture->event_type_names);
	pd_hash_free(&capture->build_ids_by_path);
	pd_hash_free(&capture->totals.other_records);
	pd_hash_free(&capture->origin.trcconfigr);
	pd_hash_free(&capture->coresight.hardware_ids);
	free(capture->coresight.units.items);
	pd_names_free(&capture->names);
	pd_arena_free(&capture->arena);
	free(capture);
}

static void add_note(struct pd_capture *capture, struct pd_note note)
{
	pd_for_each(earlier, &capture->notes)
		if (earlier->text == note.text)
			return;
	if (note.text)
		(void)pd_push(&capture->notes, note, capture->job);
}

#define FORMAT_NOTE(text, format)                                                                  \
	do {                                                                                       \
		va_list arguments;                                                                 \
		va_start(arguments, format);                                                       \
		vsnprintf(text, sizeof(text), format, arguments);                                  \
		va_end(arguments);                                                                 \
	} while (0)

void pd_capture_warn(struct pd_capture *capture, const char *format, ...)
{
	char text[NOTE_SIZE];

	FORMAT_NOTE(text, format);
	add_note(capture,
		 (struct pd_note){ pd_capture_format(capture, "%s", text), PD_NO_OFFSET, false });
}

void pd_capture_damage(struct pd_capture *capture, u64 offset, const char *format, ...)
{
	struct pd_note note = { .offset = offset, .is_damage = true };
	char text[NOTE_SIZE];

	FORMAT_NOTE(text, format);
	if (capture->damaged && capture->notes.count >= MAX_DAMAGE_NOTES)
		note.text = pd_capture_format(capture, "there is more damage than is listed");
	else if (offset == PD_NO_OFFSET)
		note.text = pd_capture_format(capture, "%s", text);
	else
		note.text = pd_capture_format(capture, "at byte %" PRIu64 ": %s", offset, text);
	capture->damaged = true;
	add_note(capture, note);
}

bool pd_capture_refuse(struct pd_capture *capture, const char *format, ...)
{
	char text[NOTE_SIZE];

	FORMAT_NOTE(text, format);
	return pd_fail(capture->job, PD_BAD_INPUT, "%s: %s", capture->name, text);
}

/* The attr's newer fields point into the input, which will move on. */
static bool keep_newer_fields(struct pd_capture *capture, struct pd_span *fields)
{
	const struct pd_name *copy = pd_capture_intern(capture, *fields);

	if (copy)
		*fields = pd_name_span(copy);
	return copy;
}

struct pd_event *pd_capture_add_event(struct pd_capture *capture, const struct pd_attr *attr)
{
	if (capture->events.count == PD_MAX_EVENTS) {
		pd_capture_refuse(capture, "it has more events than the limit of %d",
				  PD_MAX_EVENTS);
		return NULL;
	}
	struct pd_event *event = pd_arena_new(&capture->arena, struct pd_event, capture->job);

	if (!event)
		return NULL;
	event->index = (u32)capture->events.count;
	event->attr = *attr;
	event->name = pd_name_of_config(attr, &capture->names, capture->job);
	pd_event_plan(event);
	if (attr->sample_type & ~(u64)PD_SAMPLE_KNOWN)
		pd_capture_warn(
			capture,
			"its samples have fields newer than this pdconv, which were skipped");
	if (!event->name || !keep_newer_fields(capture, &event->attr.newer_fields) ||
	    !pd_push(&capture->events, event, capture->job))
		return NULL;
	return event;
}

bool pd_capture_add_event_id(struct pd_capture *capture, struct pd_event *event, u64 id)
{
	return pd_capture_event(capture, id) == event ||
	       (pd_push(&event->ids, id, capture->job) &&
		pd_hash_put(&capture->events_by_id, id, 0, event, capture->job));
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
	const struct pd_name *interned = pd_capture_intern(capture, name);

	if (!interned)
		return;
	event->name = interned;
	event->name_source = source;
}

u64 pd_capture_sample_types(const struct pd_capture *capture)
{
	u64 types = 0;

	pd_for_each(event, &capture->events)
		types |= (*event)->attr.sample_type;
	return types;
}

u32 pd_capture_attr_size(const struct pd_capture *capture)
{
	u32 size = PD_ATTR_SIZE_FIRST;

	pd_for_each(event, &capture->events)
		size = PD_MAX(size, pd_attr_smallest_size(&(*event)->attr));
	return size;
}

struct pd_feature *pd_capture_feature(const struct pd_capture *capture, u32 id)
{
	pd_for_each(feature, &capture->features)
		if (feature->id == id)
			return feature;
	return NULL;
}

static struct pd_feature *insert_feature(struct pd_capture *capture, u32 id)
{
	if (!pd_reserve(&capture->features, capture->features.count + 1, capture->job))
		return NULL;
	struct pd_feature *feature = capture->features.items + capture->features.count++;

	for (; feature > capture->features.items && feature[-1].id > id; feature--)
		*feature = feature[-1];
	*feature = (struct pd_feature){ .id = id };
	return feature;
}

bool pd_capture_set_feature(struct pd_capture *capture, u32 id, struct pd_buffer *bytes)
{
	struct pd_feature *feature = pd_capture_feature(capture, id);

	if (!feature)
		feature = insert_feature(capture, id);
	pd_buffer_free(feature ? &feature->bytes : bytes);
	if (feature)
		*feature = (struct pd_feature){ id, *bytes, !pd_feature_layout(id) };
	*bytes = (struct pd_buffer){ 0 };
	return feature;
}

bool pd_capture_walk_feature(const struct pd_capture *capture, const struct pd_feature *feature,
			     struct pd_walk *walk, struct pd_feature_fields *fields)
{
	struct pd_binary_source source =
		pd_binary_source(pd_buffer_span(&feature->bytes), capture->order);

	source.long_size = capture->long_size;
	*fields = (struct pd_feature_fields){ .cpus_available = capture->cpus_available };
	walk->source = &source.end;
	pd_describe_feature(walk, feature->id, fields);
	walk->source = NULL;
	return !walk->misfit;
}

void pd_capture_list_feature(const struct pd_capture *capture, u32 id,
			     void (*on_element)(void *context, const void *element), void *context)
{
	const struct pd_feature *feature = pd_capture_feature(capture, id);
	struct pd_walk walk = { .on_element = on_element, .context = context };
	struct pd_feature_fields fields;

	if (feature)
		pd_capture_walk_feature(capture, feature, &walk, &fields);
}

static bool is_guest(enum pd_cpumode cpumode)
{
	return cpumode == PD_CPUMODE_GUEST_KERNEL || cpumode == PD_CPUMODE_GUEST_USER;
}

bool pd_capture_add_build_id(struct pd_capture *capture, const struct pd_build_id_entry *entry)
{
	static const struct pd_build_id zeros = { .size = PD_BUILD_ID_MAX };
	struct pd_recorded_build_id recorded = {
		pd_capture_intern(capture, entry->path),
		entry->id,
		pd_cpumode_of(entry->misc),
		entry->pid,
	};

	if (!recorded.path || !entry->id.size || pd_build_ids_match(&entry->id, &zeros))
		return recorded.path;
	struct pd_hash_entry *known = pd_hash_add(&capture->build_ids_by_path, recorded.path->id,
						  is_guest(recorded.cpumode), capture->job);

	if (!known)
		return false;
	if (known->number &&
	    pd_build_ids_match(&capture->build_ids.items[known->number - 1].id, &entry->id))
		return true;
	if (!pd_spend(capture->job, BYTES_PER_BUILD_ID) ||
	    !pd_push(&capture->build_ids, recorded, capture->job))
		return false;
	known->number = capture->build_ids.count;
	return true;
}

const struct pd_recorded_build_id *pd_capture_build_id(const struct pd_capture *capture,
						       const struct pd_name *path, bool in_guest)
{
	const struct pd_hash_entry *known =
		pd_hash_find(&capture->build_ids_by_path, path->id, in_guest);

	return known && known->number ? &capture->build_ids.items[known->number - 1] : NULL;
}

static int compare_record_types(const void *first_count, const void *second_count)
{
	const struct pd_record_count *first = first_count, *second = second_count;

	return first->type != second->type ? PD_COMPARE(first->type, second->type)
					   : strcmp(first->name, second->name);
}

struct pd_record_count *pd_capture_record_counts(const struct pd_capture *capture, size_t *count)
{
	const struct pd_hash *others = &capture->totals.other_records;
	struct pd_record_count *counts = pd_alloc(others->count + 1, sizeof(*counts), capture->job);

	*count = 0;
	if (!counts)
		return NULL;
	counts[(*count)++] = (struct pd_record_count){ PD_RECORD_SAMPLE, "sample",
						       capture->totals.sample_records };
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
	const struct pd_totals *totals = &capture->totals;
	/* The two count the same overflows. */
	u64 lost = PD_MAX(totals->lost_records, totals->lost_samples);

	snprintf(text, PD_LOSSES_SIZE, "%" PRIu64 " %s%s lost while recording", lost,
		 totals->lost_records > totals->lost_samples ? "record" : "sample",
		 lost == 1 ? " was" : "s were");
	return lost;
}

u64 pd_capture_date_ns(const struct pd_capture *capture)
{
	if (capture->origin.is_present)
		return capture->origin.date;
	if (capture->start_date)
		return capture->start_date;
	return capture->from_stdin ? 0 : capture->file_date;
}

bool pd_capture_date(const struct pd_capture *capture, char text[PD_DATE_SIZE])
{
	u64 nanoseconds = pd_capture_date_ns(capture);
	time_t seconds = (time_t)(nanoseconds / PD_NS_PER_SECOND);
	struct tm date;

	return nanoseconds && gmtime_r(&seconds, &date) &&
	       strftime(text, PD_DATE_SIZE, "%Y-%m-%dT%H:%M:%SZ", &date);
}
