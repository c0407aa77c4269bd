#include "analyze/report/queue.h"

#define BATCH_SAMPLES 4096
/* How many samples ahead a row is fetched; its slot is fetched twice as early. */
#define LOOKAHEAD 8

struct pd_tally_batch {
	size_t count;
	struct {
		u32 section;
		u64 cost;
	} samples[BATCH_SAMPLES + LOOKAHEAD];
	struct pd_value keys[]; /* of one sample after another */
};

static void count_batch(void *context, unsigned index)
{
	struct pd_tally_queue *queue = context;
	struct pd_tally *tally = queue->tally;
	struct pd_tally_batch *batch = queue->batches[index];
	size_t count = batch->count, key_count = tally->keys.count;
	u32 hashes[BATCH_SAMPLES + 2 * LOOKAHEAD] = { 0 };

	for (size_t i = 0; i < count; i++)
		hashes[i] = pd_hash_of_row(batch->samples[i].section, batch->keys + i * key_count,
					   key_count);
	for (size_t i = 0; i < count; i++) {
		struct pd_row wanted = { batch->keys + i * key_count, batch->samples[i].section,
					 .hash = hashes[i] };
		struct pd_row *row = pd_tally_find_or_add(tally, &wanted);

		if (!row)
			break;
		pd_row_count(row, batch->samples[i].cost);
		pd_row_count(pd_tally_total(tally, row), batch->samples[i].cost);
		pd_tally_prefetch(tally, hashes[i + 2 * LOOKAHEAD], hashes[i + LOOKAHEAD]);
	}
	batch->count = 0;
}

static bool start_batch(struct pd_tally_queue *queue)
{
	const struct pd_keys *keys = &queue->tally->keys;
	struct pd_tally_batch **batch = &queue->batches[pd_worker_batch_to_fill(&queue->worker)];
	size_t keys_size = (BATCH_SAMPLES * keys->count + PD_MAX_KEYS) * sizeof(struct pd_value);

	if (!*batch)
		*batch = pd_alloc(1, sizeof(**batch) + keys_size, keys->capture->error);
	queue->filling = *batch;
	return *batch;
}

bool pd_queue_init(struct pd_tally_queue *queue, struct pd_tally *tally, bool has_thread)
{
	queue->tally = tally;
	queue->worker = (struct pd_worker){ count_batch, queue, .is_unthreaded = !has_thread };
	return start_batch(queue);
}

bool pd_queue_sample(struct pd_tally_queue *queue, const struct pd_sample *sample)
{
	struct pd_tally_batch *batch = queue->filling;
	struct pd_keys *keys = &queue->tally->keys;
	size_t place = batch->count++;
	struct pd_value *values = batch->keys + place * keys->count;

	__builtin_prefetch(&batch->samples[place + LOOKAHEAD], 1);
	__builtin_prefetch(values + PD_MAX_KEYS, 1);
	batch->samples[place].section = sample->event->index;
	batch->samples[place].cost = sample->period;
	pd_keys_get(keys, &(struct pd_site){ sample, .frame = &sample->frame }, values);
	if (batch->count < BATCH_SAMPLES)
		return true;
	pd_worker_hand_over(&queue->worker);
	return start_batch(queue);
}

bool pd_queue_flush(struct pd_tally_queue *queue)
{
	pd_worker_stop(&queue->worker);
	count_batch(queue, pd_worker_batch_to_fill(&queue->worker));
	return !pd_failed(queue->tally->keys.capture->error);
}

void pd_queue_free(struct pd_tally_queue *queue)
{
	pd_worker_stop(&queue->worker);
	for (int i = 0; i < PD_WORKER_BATCHES; i++)
		free(queue->batches[i]);
}
