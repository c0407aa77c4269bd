/* perf.data has no checksums, so only a record's own fields can tell that it is damaged. */
#pragma once

#include "format/model/capture.h"

/* Whether a sample of @event is as long as its fields, no more and no less. */
static inline bool pd_sample_is_exact(const struct pd_event *event, const struct pd_record *record)
{
	size_t size = event->words_size;

	if (event->has_sized_fields)
		size = pd_sample_size(event->layout, record->body, record->order);
	else if (event->callchain_from_start >= 0 && record->body.size >= size)
		size += sizeof(u64) *
			(u32)pd_load_u64(record->body.data + event->callchain_from_start,
					 record->order);
	return size == record->body.size;
}

/* How many bytes of its body the fields of @record account for; 0 if that cannot be told. */
size_t pd_explained_size(const struct pd_capture *capture, struct pd_record record);

/* In these, @last_time is that of the records before, or 0 to leave times aside. */

/* Whether the body of @record, whatever its type, has the fields of a likely sample. */
bool pd_reads_as_sample(const struct pd_capture *capture, struct pd_record record, u64 last_time);
/* The same, and it has nothing more. */
bool pd_is_whole_sample(const struct pd_capture *capture, struct pd_record record, u64 last_time);
/* Whether @record, which is no sample, is just what its type says. */
bool pd_fits_its_type(const struct pd_capture *capture, struct pd_record record, u64 last_time);
