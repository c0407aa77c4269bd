/* The checks and bookkeeping that every reader gives to a record. */
#pragma once

#include "format/model/capture.h"

/* The slow path of pd_take_in_record(). */
bool pd_take_in_any_record(struct pd_capture *capture, struct pd_record *record);

/* NULL if the sample does not say, or names none. */
static inline const struct pd_event *pd_event_of_sample(const struct pd_capture *capture,
							const struct pd_record *record)
{
	const struct pd_header *header = &capture->header;

	if (header->events.count - header->derived_events <= 1)
		return header->events.count ? header->events.items[0] : NULL;
	/* Where ids can be read at all, every event keeps them in the same place. */
	int id_at = header->events.items[0]->id_from_start;

	if (id_at < 0 || record->body.size < (size_t)id_at + sizeof(u64))
		return NULL;
	u64 id = pd_load_u64(record->body.data + id_at, record->order);

	return id ? pd_header_event(header, id) : header->events.items[0];
}

/* The same for the kernel's other records. One that the recorder made up is the first event's. */
const struct pd_event *pd_event_of_sample_id(const struct pd_capture *capture,
					     const struct pd_record *record);

/* The rest of a sample is checked when it is decoded. */
static inline bool pd_take_in_sample_of(struct pd_capture *capture, const struct pd_event *event,
					struct pd_record *record)
{
	int time_at = event->time_from_start;

	record->event = event;
	if (time_at >= 0 && record->body.size >= (size_t)time_at + sizeof(u64))
		record->time = pd_load_u64(record->body.data + time_at, record->order);
	capture->read.sample_records++;
	return true;
}

/*
 * What every reader does with a record that it has framed: checks it, finds its event and time,
 * and counts it. False if it goes no further, because it is damaged or because it is header
 * content (an attr, feature, build id or tracing data) that is now part of the capture.
 */
static inline bool pd_take_in_record(struct pd_capture *capture, struct pd_record *record)
{
	if (record->type == PD_RECORD_SAMPLE && capture->header.events.count == 1 &&
	    !capture->events_need_features)
		return pd_take_in_sample_of(capture, capture->header.events.items[0], record);
	return pd_take_in_any_record(capture, record);
}
