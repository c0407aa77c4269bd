#include "format/model/header.h"

#include "format/layout/binary.h"

#include <time.h>

void pd_header_free(struct pd_header *header)
{
	pd_for_each(event, &header->events) {
		pd_free((*event)->ids.items);
		for (int group = 0; group < PD_DYNAMIC_GROUPS; group++) {
			pd_free((*event)->dynamic_names[group].items);
			pd_free((*event)->numbered_names[group].items);
		}
	}
	pd_for_each(feature, &header->features)
		pd_buffer_free(&feature->bytes);
	pd_free(header->pieces.items);
	pd_free(header->events.items);
	pd_free(header->features.items);
	pd_free(header->build_ids.items);
	pd_free(header->sockets.items);
	pd_free(header->coresight.units.items);
	pd_hash_free(&header->events_by_id);
	pd_hash_free(&header->event_type_names);
	pd_hash_free(&header->build_ids_by_path);
	pd_hash_free(&header->origin.trcconfigr);
	pd_hash_free(&header->coresight.hardware_ids);
	pd_arena_free(&header->arena);
}

struct pd_event *pd_header_add_event(struct pd_header *header, const struct pd_attr *attr)
{
	struct pd_event *event = pd_arena_new(&header->arena, struct pd_event, header->job);
	/* They point into the input, which will move on. */
	const struct pd_name *newer_fields = pd_intern(header->job, attr->newer_fields);

	if (!event || !newer_fields)
		return NULL;
	header->revision++;
	event->header = header;
	event->index = (u32)header->events.count;
	event->attr = *attr;
	header->regs_user |= attr->sample_type & PD_SAMPLE_REGS_USER ? attr->sample_regs_user : 0;
	event->attr.newer_fields = pd_name_span(newer_fields);
	event->name = pd_name_of_config(attr, header->job);
	pd_event_plan(event);
	return event->name && pd_push(&header->events, event, header->job) ? event : NULL;
}

bool pd_header_add_event_id(struct pd_header *header, struct pd_event *event, u64 id)
{
	return pd_header_event(header, id) == event ||
	       (pd_push(&event->ids, id, header->job) &&
		pd_hash_put(&header->events_by_id, id, 0, event, header->job));
}

const struct pd_name *pd_header_input(const struct pd_header *header, u64 time)
{
	size_t first = 0;

	for (size_t end = header->pieces.count; first + 1 < end;) {
		size_t middle = (first + end) / 2;

		if (header->pieces.items[middle].first_time <= time)
			first = middle;
		else
			end = middle;
	}
	return header->pieces.count ? header->pieces.items[first].name : header->input;
}

u64 pd_header_sample_types(const struct pd_header *header)
{
	u64 types = 0;

	pd_for_each(event, &header->events)
		types |= pd_event_fields(*event);
	return types;
}

u32 pd_header_attr_size(const struct pd_header *header)
{
	u32 size = PD_ATTR_SIZE_FIRST;

	pd_for_each(event, &header->events)
		size = PD_MAX(size, pd_attr_smallest_size(&(*event)->attr));
	return size;
}

struct pd_feature *pd_header_feature(const struct pd_header *header, u32 id)
{
	pd_for_each(feature, &header->features)
		if (feature->id == id)
			return feature;
	return NULL;
}

static struct pd_feature *insert_feature(struct pd_header *header, u32 id)
{
	if (!pd_reserve(&header->features, header->features.count + 1, header->job))
		return NULL;
	struct pd_feature *feature = header->features.items + header->features.count++;

	for (; feature > header->features.items && feature[-1].id > id; feature--)
		*feature = feature[-1];
	*feature = (struct pd_feature){ .id = id };
	return feature;
}

bool pd_header_set_feature(struct pd_header *header, u32 id, struct pd_buffer *bytes)
{
	struct pd_feature *feature = pd_header_feature(header, id);

	if (!feature)
		feature = insert_feature(header, id);
	pd_buffer_free(feature ? &feature->bytes : bytes);
	if (feature)
		*feature = (struct pd_feature){ id, *bytes, !pd_feature_layout(id) };
	*bytes = (struct pd_buffer){ 0 };
	return feature;
}

bool pd_header_walk_feature(const struct pd_header *header, const struct pd_feature *feature,
			    struct pd_walk *walk, struct pd_feature_fields *fields)
{
	struct pd_binary_source source =
		pd_binary_source(pd_buffer_span(&feature->bytes), header->order);

	source.long_size = header->long_size;
	*fields = (struct pd_feature_fields){ .cpus_available = header->cpus_available };
	walk->source = &source.end;
	pd_describe_feature(walk, feature->id, fields);
	walk->source = NULL;
	return !walk->misfit;
}

bool pd_header_read_feature(const struct pd_header *header, u32 id,
			    struct pd_feature_fields *fields)
{
	const struct pd_feature *feature = pd_header_feature(header, id);

	return feature && !feature->opaque &&
	       pd_header_walk_feature(header, feature, &(struct pd_walk){ 0 }, fields);
}

void pd_header_list_feature(const struct pd_header *header, u32 id,
			    void (*on_element)(void *context, const void *element), void *context)
{
	const struct pd_feature *feature = pd_header_feature(header, id);
	struct pd_walk walk = { .on_element = on_element, .context = context };
	struct pd_feature_fields fields;

	if (feature)
		pd_header_walk_feature(header, feature, &walk, &fields);
}

static bool is_guest(enum pd_cpumode cpumode)
{
	return cpumode == PD_CPUMODE_GUEST_KERNEL || cpumode == PD_CPUMODE_GUEST_USER;
}

bool pd_header_add_build_id(struct pd_header *header, const struct pd_build_id_entry *entry)
{
	static const struct pd_build_id zeros = { .size = PD_BUILD_ID_MAX };
	struct pd_recorded_build_id recorded = {
		pd_intern(header->job, entry->path),
		entry->id,
		pd_cpumode_of(entry->misc),
		entry->pid,
	};

	if (!recorded.path || !entry->id.size || pd_build_ids_match(&entry->id, &zeros))
		return recorded.path;
	struct pd_hash_entry *known = pd_hash_add(&header->build_ids_by_path, recorded.path->id,
						  is_guest(recorded.cpumode), header->job);

	if (!known)
		return false;
	if (known->number &&
	    pd_build_ids_match(&header->build_ids.items[known->number - 1].id, &entry->id))
		return true;
	pd_header_will_change(header);
	if (!pd_push(&header->build_ids, recorded, header->job))
		return false;
	known->number = header->build_ids.count;
	return true;
}

const struct pd_recorded_build_id *pd_header_build_id(const struct pd_header *header,
						      const struct pd_name *path, bool in_guest)
{
	const struct pd_hash_entry *known =
		pd_hash_find(&header->build_ids_by_path, path->id, in_guest);

	return known && known->number ? &header->build_ids.items[known->number - 1] : NULL;
}

u64 pd_header_date_ns(const struct pd_header *header)
{
	if (header->origin.is_present)
		return header->origin.date;
	if (header->start_date)
		return header->start_date;
	return header->from_stdin ? 0 : header->file_date;
}

bool pd_header_date(const struct pd_header *header, char text[PD_DATE_SIZE])
{
	u64 nanoseconds = pd_header_date_ns(header);
	time_t seconds = (time_t)(nanoseconds / PD_NS_PER_SECOND);
	struct tm date;

	return nanoseconds && gmtime_r(&seconds, &date) &&
	       strftime(text, PD_DATE_SIZE, "%Y-%m-%dT%H:%M:%SZ", &date);
}
