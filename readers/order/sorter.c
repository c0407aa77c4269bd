/*
 * perf empties each CPU's buffer in turn and then writes a round marker, so a capture is made of
 * runs that are each in order:
 *
 *	round 1           round 2            round 3
 *	[1 4 7] [2 3 9] | [8 12] [10 15] |  [13 16] [17] |
 *	                                 ^ up to 9 is safe ^ up to 15
 *
 * A record may be older than some in the round before it, but not in the one before that. So each
 * marker releases what is no newer than the newest record at the previous marker, by merging runs.
 */
#include "readers/order/sorter.h"

#include "readers/order/run.h"

/* Longer runs are cut, so that memory is given back as they drain. */
#define RUN_SIZE 65536
/* This many spilled runs of one level are merged, which keeps their number logarithmic. */
#define RUNS_PER_LEVEL 16
#define MAX_LEVELS 16

struct sorter {
	struct pd_source source;
	struct pd_source *unsorted;
	struct pd_record_batch unread;
	struct pd_capture *capture;
	size_t memory, memory_limit;

	struct pd_run_heap heap;
	struct pd_run *growing;
	size_t likely_run_size; /* a little more than that of the last */
	u64 run_count;
	unsigned spilled_runs[MAX_LEVELS];
	bool top_was_taken, input_ended;

	u64 last_time, newest_time, newest_at_last_round;
	u64 released_until;
};

static bool merge_into(struct pd_run *merged, struct pd_run_heap *heap, struct pd_capture *capture)
{
	struct pd_record record;

	while (heap->runs.count && !pd_failed(capture->job)) {
		pd_run_take(heap->runs.items[0], capture, &record);
		if (pd_run_append(merged, &record, capture->job) &&
		    merged->window.bytes.count >= RUN_SIZE)
			pd_run_spill(merged);
		pd_heap_advance(heap);
	}
	bool spilled = !pd_failed(capture->job) && pd_run_spill(merged);

	/* Many spilled runs may wait, and reading one takes a smaller window. */
	pd_buffer_free(&merged->window.bytes);
	return spilled;
}

/* Turns the runs of @level, which are the newest, into one of the next. */
static bool spill_level(struct sorter *sorter, unsigned level)
{
	struct pd_job *job = sorter->capture->job;
	struct pd_run_heap all = sorter->heap, merging = { 0 };

	sorter->heap = (struct pd_run_heap){ 0 };
	pd_for_each(run, &all.runs)
		pd_heap_add((*run)->level == level ? &merging : &sorter->heap, *run, job);
	pd_free(all.runs.items);
	struct pd_run *merged = pd_run_new(sorter->run_count++, level + 1, job);
	bool spilled = merged && merge_into(merged, &merging, sorter->capture);

	pd_heap_free(&merging);
	if (!spilled) {
		pd_run_free(merged);
		return false;
	}
	sorter->spilled_runs[level] = 0;
	sorter->spilled_runs[level + 1]++;
	return pd_heap_add(&sorter->heap, merged, job);
}

static u64 spilled_size(const struct sorter *sorter)
{
	u64 size = 0;

	pd_for_each(run, &sorter->heap.runs)
		size += pd_spool_size(&(*run)->spilled);
	return size;
}

static bool finish_run(struct sorter *sorter)
{
	struct pd_run *run = sorter->growing;

	if (!run)
		return true;
	sorter->growing = NULL;
	sorter->likely_run_size = run->window.bytes.count + run->window.bytes.count / 64 + 1;
	sorter->memory += pd_run_memory(run);
	if (!pd_heap_add(&sorter->heap, run, sorter->capture->job))
		return false;
	if (sorter->memory <= sorter->memory_limit)
		return true;
	sorter->memory = 0;
	if (!pd_capture_may_spool(sorter->capture, spilled_size(sorter)))
		return false;
	for (unsigned level = 0; !level || sorter->spilled_runs[level] == RUNS_PER_LEVEL; level++)
		if (!spill_level(sorter, level))
			return false;
	return true;
}

static PD_RARE bool start_run(struct sorter *sorter)
{
	if (!finish_run(sorter))
		return false;
	sorter->growing = pd_run_new(sorter->run_count++, 0, sorter->capture->job);
	return sorter->growing && pd_reserve(&sorter->growing->window.bytes,
					     sorter->likely_run_size, sorter->capture->job);
}

static void hold(struct sorter *sorter, const struct pd_record *record)
{
	bool continues = sorter->growing && record->time >= sorter->last_time &&
			 sorter->growing->window.bytes.count < RUN_SIZE;

	if (continues || start_run(sorter))
		pd_run_append(sorter->growing, record, sorter->capture->job);
	sorter->last_time = record->time;
	sorter->newest_time = PD_MAX(sorter->newest_time, record->time);
}

/* Most records just go on with the run that is growing, within the room that it has. */
static void hold_following_samples(struct sorter *sorter)
{
	struct pd_record_batch *unread = &sorter->unread;
	struct pd_buffer *bytes = &sorter->growing->window.bytes;
	const struct pd_record *record = unread->records + unread->used;
	const struct pd_record *end = unread->records + unread->count;
	u8 *items = bytes->items;
	size_t used = bytes->count, room = PD_MIN(bytes->capacity, RUN_SIZE);
	u64 time = sorter->last_time;

	for (; record < end && record->type == PD_RECORD_SAMPLE && record->time >= time &&
	       pd_has_place_in_time(record) && used + pd_run_size_of(record) < room;
	     record++) {
		pd_run_put(items + used, record);
		used += pd_run_size_of(record);
		time = record->time;
	}
	unread->used = (size_t)(record - unread->records);
	bytes->count = used;
	sorter->last_time = time;
	sorter->newest_time = PD_MAX(sorter->newest_time, time);
}

/* Reads on until some held records are released, or gives a record that passes at once. */
static const struct pd_record *read_round(struct sorter *sorter)
{
	struct pd_job *job = sorter->capture->job;
	const struct pd_record *record;

	sorter->released_until = 0;
	while (!pd_failed(job) && (record = pd_source_pull(sorter->unsorted, &sorter->unread))) {
		if (record->type == PD_RECORD_FINISHED_ROUND) {
			finish_run(sorter);
			sorter->released_until = sorter->newest_at_last_round;
			sorter->newest_at_last_round = sorter->newest_time;
			return NULL;
		}
		if (!pd_has_place_in_time(record))
			return record;
		hold(sorter, record);
		if (sorter->growing)
			hold_following_samples(sorter);
	}
	finish_run(sorter);
	sorter->input_ended = true;
	sorter->released_until = UINT64_MAX;
	return NULL;
}

/* Lets go of the record that was given last. False if no run has one that is released. */
static bool move_on(struct sorter *sorter)
{
	struct pd_run_heap *heap = &sorter->heap;

	if (sorter->top_was_taken)
		sorter->memory -= pd_heap_advance(heap);
	sorter->top_was_taken = false;
	return !pd_failed(sorter->capture->job) && heap->runs.count &&
	       heap->runs.items[0]->time <= sorter->released_until;
}

static bool next_in_order(struct pd_source *source, struct pd_record *record)
{
	struct sorter *sorter = (struct sorter *)source;

	while (!move_on(sorter)) {
		if (sorter->input_ended || pd_failed(sorter->capture->job))
			return false;
		const struct pd_record *passing = read_round(sorter);

		if (passing) {
			*record = *passing;
			return true;
		}
	}
	pd_run_take(sorter->heap.runs.items[0], sorter->capture, record);
	return sorter->top_was_taken = true;
}

static size_t next_few_in_order(struct pd_source *source, struct pd_record *records)
{
	struct sorter *sorter = (struct sorter *)source;
	bool has_more = move_on(sorter);
	struct pd_run_heap heap = sorter->heap;
	size_t count = 0;

	for (u64 until = sorter->released_until; has_more;) {
		struct pd_run *top = heap.runs.items[0];

		pd_run_take(top, sorter->capture, &records[count++]);
		/* Going on with a run that is spilled or empty would drop what was just taken. */
		if (top->level || !pd_run_ready(top)) {
			sorter->top_was_taken = true;
			break;
		}
		pd_heap_sink(&heap, top);
		has_more = count < PD_BATCH_RECORDS && heap.runs.items[0]->time <= until;
	}
	return count;
}

static void close_sorter(struct pd_source *source)
{
	struct sorter *sorter = (struct sorter *)source;

	pd_source_close(sorter->unsorted);
	pd_run_free(sorter->growing);
	pd_heap_free(&sorter->heap);
	pd_free(sorter);
}

struct pd_source *pd_sorter_open(struct pd_source *unsorted, struct pd_capture *capture,
				 size_t memory_limit)
{
	struct sorter *sorter = pd_new(struct sorter, capture->job);

	if (!sorter) {
		pd_source_close(unsorted);
		return NULL;
	}
	sorter->source = (struct pd_source){ next_in_order, close_sorter, next_few_in_order };
	sorter->unsorted = unsorted;
	sorter->capture = capture;
	sorter->memory_limit = memory_limit ? memory_limit : PD_DEFAULT_SORT_MEMORY;
	return &sorter->source;
}
