#include "readers/live/totals.h"

bool pd_total_counters(struct pd_counter_totals *totals, const struct pd_record *record, u8 *body,
		       struct pd_job *job)
{
	struct pd_raw_sample *sample = &totals->sample;
	const struct pd_counters *counters = &sample->counters;

	if (!pd_sample_decode(record->event->layout, record->body, record->order, sample))
		return true;
	for (size_t i = 0; i < counters->count; i++) {
		struct pd_counter counter = pd_counter_at(sample, i);
		struct pd_hash_entry *last =
			pd_hash_add(&totals->by_thread, counter.id, (u32)sample->id.tid, job);
		struct pd_hash_entry *total = pd_hash_add(&totals->by_id, counter.id, 0, job);
		size_t at = (size_t)(counters->words.bytes - record->body.data) +
			    i * (counters->words.count / counters->count) * sizeof(u64);

		if (!last || !total)
			return false;
		/* A fall means a new thread with the tid of an old one. */
		total->number += counter.value - (counter.value >= last->number ? last->number : 0);
		last->number = counter.value;
		pd_store(body + at, sizeof(u64), total->number, record->order);
	}
	return true;
}

void pd_counter_totals_free(struct pd_counter_totals *totals)
{
	pd_hash_free(&totals->by_thread);
	pd_hash_free(&totals->by_id);
}
