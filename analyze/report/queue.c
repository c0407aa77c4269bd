#include "analyze/report/queue.h"

#define BATCH_SAMPLES 4096
/* How many samples ahead a row is fetched; its slot is fetched twice as early. */
#define LOOKAHEAD 8
/* The keys of this many samples are worked out together. */
#define GROUP_SAMPLES 256
#define MAX_QUEUED_KEYS 6

/* All of a sample that the queue's keys read. It fills a cache line. */
struct queued_sample {
	u64 period, offset;
	struct pd_dso *dso;
	const struct pd_symbol *symbol;
	const struct pd_name *comm;
	u64 recorded;
	u32 section;
	s32 pid, tid, cpu;
};

struct pd_hists_batch {
	size_t count;
	struct queued_sample samples[BATCH_SAMPLES + LOOKAHEAD];
};

bool pd_queue_takes(const struct pd_keys *keys)
{
	static const char *const known[MAX_QUEUED_KEYS] = { "comm", "dso", "symbol",
							    "pid",  "tid", "cpu" };
	size_t count = 0;

	for (size_t i = 0; i < PD_COUNT(known); i++)
		count += pd_keys_find(keys, known[i]) >= 0;
	return count == keys->count;
}

static void get_keys(struct pd_keys *keys, const struct queued_sample *queued,
		     struct pd_sample *blank, struct pd_value *values)
{
	blank->recorded = queued->recorded;
	blank->comm = queued->comm;
	blank->raw.id.pid = queued->pid;
	blank->raw.id.tid = queued->tid;
	blank->raw.id.cpu = queued->cpu;
	blank->frame.offset = queued->offset;
	blank->frame.dso = queued->dso;
	blank->frame.symbol = queued->symbol;
	pd_keys_get(keys, &(struct pd_site){ blank, .frame = &blank->frame }, values);
}

static bool count_group(struct pd_hists *hists, const struct queued_sample *samples, size_t count)
{
	struct pd_value keys[GROUP_SAMPLES][MAX_QUEUED_KEYS];
	u32 hashes[GROUP_SAMPLES + 2 * LOOKAHEAD] = { 0 };
	struct pd_sample blank = { 0 };

	for (size_t i = 0; i < count; i++) {
		__builtin_prefetch(samples[i + LOOKAHEAD].symbol);
		get_keys(&hists->keys, &samples[i], &blank, keys[i]);
		hashes[i] = pd_hash_of_row(samples[i].section, keys[i], hists->keys.count);
	}
	for (size_t i = 0; i < count; i++) {
		struct pd_row *row = pd_hists_find_or_add(
			hists, &(struct pd_row){ keys[i], samples[i].section, .hash = hashes[i] });

		if (!row)
			return false;
		pd_row_count_with_total(hists, row, samples[i].period);
		pd_hists_prefetch(hists, hashes[i + 2 * LOOKAHEAD], hashes[i + LOOKAHEAD]);
	}
	return true;
}

static void count_batch(void *context, unsigned index)
{
	struct pd_hists_queue *queue = context;
	struct pd_hists_batch *batch = queue->batches[index];

	for (size_t first = 0; first < batch->count; first += GROUP_SAMPLES)
		if (!count_group(queue->hists, batch->samples + first,
				 PD_MIN(GROUP_SAMPLES, batch->count - first)))
			break;
	batch->count = 0;
}

static bool start_batch(struct pd_hists_queue *queue)
{
	struct pd_hists_batch **batch = &queue->batches[pd_worker_batch_to_fill(&queue->worker)];

	if (!*batch)
		*batch = pd_new(struct pd_hists_batch, queue->hists->keys.job);
	queue->filling = *batch;
	return *batch;
}

bool pd_queue_init(struct pd_hists_queue *queue, struct pd_hists *hists, bool has_thread)
{
	queue->hists = hists;
	queue->worker = (struct pd_worker){ count_batch, queue, .is_unthreaded = !has_thread };
	return start_batch(queue);
}

static PD_RARE bool hand_over(struct pd_hists_queue *queue)
{
	pd_worker_hand_over(&queue->worker);
	return start_batch(queue);
}

bool pd_queue_sample(struct pd_hists_queue *queue, const struct pd_sample *sample)
{
	struct queued_sample *queued = &queue->filling->samples[queue->filling->count++];
	const struct pd_sample_id *id = &sample->raw.id;

	__builtin_prefetch(queued + LOOKAHEAD, 1);
	*queued = (struct queued_sample){
		sample->period,
		sample->frame.offset,
		sample->frame.dso,
		sample->frame.symbol,
		sample->comm,
		sample->recorded,
		sample->event->index,
		id->pid,
		id->tid,
		id->cpu,
	};
	return queue->filling->count < BATCH_SAMPLES || hand_over(queue);
}

bool pd_queue_flush(struct pd_hists_queue *queue)
{
	if (!queue->hists)
		return true;
	pd_worker_stop(&queue->worker);
	count_batch(queue, pd_worker_batch_to_fill(&queue->worker));
	return !pd_failed(queue->hists->keys.job);
}

void pd_queue_free(struct pd_hists_queue *queue)
{
	pd_worker_stop(&queue->worker);
	for (int i = 0; i < PD_WORKER_BATCHES; i++)
		pd_free(queue->batches[i]);
}
