/*
 * A run of samples, with the records and context switches that came between them. A batch owns all
 * that its samples point at, except for what never changes and lasts as long as the capture: names,
 * events, dsos, symbols and source lines. So it can cross to another thread.
 */
#pragma once

#include "format/model/sample.h"

#define PD_BATCH_SAMPLES 2048
#define PD_BATCH_BYTES (256 << 10)

enum pd_interlude_kind {
	PD_INTERLUDE_RECORD,
	PD_INTERLUDE_SAMPLE_RECORD, /* it follows the samples that it gave */
	PD_INTERLUDE_SWITCH,
};

/* Something that is no sample, and its place among them. */
struct pd_interlude {
	enum pd_interlude_kind kind;
	u32 position;	  /* how many samples come before it */
	u32 first_sample; /* of a sample record */
	struct pd_interlude *next;
	union {
		struct pd_record record;
		struct pd_switch change;
	};
};

struct pd_batch {
	struct pd_job *job;    /* of whoever has it */
	struct pd_batch *next; /* for a list of them */
	PD_VECTOR(struct pd_sample) samples;
	struct pd_interlude *first, *last;
	size_t bytes_used; /* past the size of @storage, they are in @overflow */
	struct pd_arena overflow;
	u64 storage[(PD_BATCH_BYTES + (16 << 10)) / sizeof(u64)];
};

struct pd_batch *pd_batch_new(struct pd_job *job);
void pd_batch_clear(struct pd_batch *batch);
void pd_batch_free(struct pd_batch *batch);

/* A full batch still takes more, so a source need only ask between records. */
static inline bool pd_batch_is_full(const struct pd_batch *batch)
{
	return batch->samples.count >= PD_BATCH_SAMPLES || batch->bytes_used >= PD_BATCH_BYTES;
}

/* Memory that is not zeroed, and lasts until the batch is cleared. NULL on failure. */
static inline void *pd_batch_alloc(struct pd_batch *batch, size_t size)
{
	size_t start = batch->bytes_used;

	batch->bytes_used += (size_t)pd_round_up(size, sizeof(u64));
	if (batch->bytes_used > sizeof(batch->storage))
		return pd_arena_alloc(&batch->overflow, size, batch->job);
	return (u8 *)batch->storage + start;
}

/* Starts to fetch the sample @ahead places on, which need not exist. */
#define pd_prefetch_sample(sample, ahead, to_write)                                                \
	pd_prefetch((sample) + (ahead), sizeof(struct pd_sample), to_write)

/* A copy that the batch owns; empty after a failure. */
struct pd_span pd_batch_keep(struct pd_batch *batch, struct pd_span bytes);
/* These go after the samples so far. A sample record gave those from @first_sample on. */
bool pd_batch_add_record(struct pd_batch *batch, const struct pd_record *record,
			 size_t first_sample);
bool pd_batch_add_switch(struct pd_batch *batch, const struct pd_switch *change);
