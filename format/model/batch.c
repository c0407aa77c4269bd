#include "format/model/batch.h"

struct pd_batch *pd_batch_new(struct pd_job *job)
{
	struct pd_batch *batch = pd_new(struct pd_batch, job);

	if (!batch)
		return NULL;
	batch->job = job;
	if (pd_reserve(&batch->samples, PD_BATCH_SAMPLES, job))
		return batch;
	pd_free(batch);
	return NULL;
}

void pd_batch_clear(struct pd_batch *batch)
{
	pd_arena_free(&batch->overflow);
	batch->samples.count = batch->bytes_used = 0;
	batch->first = batch->last = NULL;
}

void pd_batch_free(struct pd_batch *batch)
{
	if (!batch)
		return;
	pd_arena_free(&batch->overflow);
	pd_free(batch->samples.items);
	pd_free(batch);
}

struct pd_span pd_batch_keep(struct pd_batch *batch, struct pd_span bytes)
{
	u8 *copy = bytes.size ? pd_batch_alloc(batch, bytes.size) : NULL;

	if (!copy)
		return pd_span_of("");
	return (struct pd_span){ memcpy(copy, bytes.data, bytes.size), bytes.size };
}

static inline struct pd_interlude *add_interlude(struct pd_batch *batch,
						 enum pd_interlude_kind kind)
{
	struct pd_interlude *interlude = pd_batch_alloc(batch, sizeof(*interlude));

	if (!interlude)
		return NULL;
	interlude->kind = kind;
	interlude->position = (u32)batch->samples.count;
	interlude->next = NULL;
	*(batch->last ? &batch->last->next : &batch->first) = interlude;
	return batch->last = interlude;
}

bool pd_batch_add_record(struct pd_batch *batch, const struct pd_record *record,
			 size_t first_sample)
{
	bool is_sample = record->type == PD_RECORD_SAMPLE;
	struct pd_interlude *interlude =
		add_interlude(batch, is_sample ? PD_INTERLUDE_SAMPLE_RECORD : PD_INTERLUDE_RECORD);

	if (!interlude)
		return false;
	interlude->first_sample = (u32)first_sample;
	interlude->record = *record;
	interlude->record.body = pd_batch_keep(batch, record->body);
	interlude->record.payload = pd_batch_keep(batch, record->payload);
	interlude->record.user_chain = NULL;
	return !pd_failed(batch->job);
}

bool pd_batch_add_switch(struct pd_batch *batch, const struct pd_switch *change)
{
	struct pd_interlude *interlude = add_interlude(batch, PD_INTERLUDE_SWITCH);

	if (interlude)
		interlude->change = *change;
	return interlude;
}
