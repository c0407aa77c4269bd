#include "convert/resolve/itrace/merger.h"

/* For all streams together. The longer a turn, the less it costs to wake the helpers for it. */
#define STEPS_AHEAD 131072
#define FEWEST_STEPS_AHEAD 128

static void fill_low_stream(void *context, size_t member, size_t index)
{
	const struct pd_merger *merger = context;

	pd_stream_fill(merger->low.items[index], merger->steps_ahead);
}

/* Streams that ran at the same time run low together. The resolver waits, so they may load dsos. */
static void refill(struct pd_merger *merger)
{
	merger->low.count = 0;
	pd_for_each(item, &merger->heap) {
		struct pd_stream *stream = *item;

		if (!stream->has_ended &&
		    pd_stream_ready(stream) - stream->next <= merger->steps_ahead / 4 * 3)
			merger->low.items[merger->low.count++] = stream;
	}
	pd_crew_for_each(&merger->crew, merger->low.count, fill_low_stream, merger);
}

static inline bool is_before(const struct pd_stream *first, const struct pd_stream *second)
{
	const struct pd_step *one = pd_next_step(first), *other = pd_next_step(second);

	if (one->when != other->when)
		return one->when < other->when;
	return one->clock != other->clock ? one->clock < other->clock : first->key < second->key;
}

static inline void sink(struct pd_merger *merger, size_t place)
{
	struct pd_stream **heap = merger->heap.items, *stream = heap[place];

	for (size_t child; (child = 2 * place + 1) < merger->heap.count; place = child) {
		child += child + 1 < merger->heap.count && is_before(heap[child + 1], heap[child]);
		if (!is_before(heap[child], stream))
			break;
		heap[place] = heap[child];
	}
	heap[place] = stream;
}

void pd_merger_advance(struct pd_merger *merger)
{
	struct pd_stream *stream = merger->heap.items[0];

	if (++stream->next == pd_stream_ready(stream) && !stream->has_ended)
		refill(merger);
	if (stream->next == stream->steps.count)
		merger->heap.items[0] = merger->heap.items[--merger->heap.count];
	if (merger->heap.count > 1)
		sink(merger, 0);
}

/*
 * --jobs counts this thread and the consumers', which keeps running while traces are decoded.
 * Without --jobs, one helper shares a CPU with the consumers' thread.
 */
static size_t count_helpers(unsigned jobs)
{
	return jobs ? PD_MAX(jobs, 2) - 2 : pd_count_cores(0) - 1;
}

bool pd_merger_start(struct pd_merger *merger, struct pd_trace *trace, unsigned jobs)
{
	struct pd_job *job = trace->capture->job;
	size_t count = trace->streams.count;

	if (!count)
		return true;
	merger->trace = trace;
	merger->steps_ahead = PD_MAX(STEPS_AHEAD / PD_MAX(count, 8), FEWEST_STEPS_AHEAD);
	pd_crew_init(&merger->crew, count_helpers(jobs));
	if (!pd_reserve(&merger->low, count, job) || !pd_reserve(&merger->heap, count, job))
		return false;
	pd_for_each(stream, &trace->streams) {
		if (!pd_stream_open(*stream))
			return false;
		merger->heap.items[merger->heap.count++] = *stream;
	}
	refill(merger);
	merger->heap.count = 0;
	pd_for_each(stream, &trace->streams)
		if ((*stream)->steps.count)
			merger->heap.items[merger->heap.count++] = *stream;
	for (size_t place = merger->heap.count / 2; place--;)
		sink(merger, place);
	return !pd_failed(job);
}

void pd_merger_free(struct pd_merger *merger)
{
	pd_crew_stop(&merger->crew);
	pd_free(merger->heap.items);
	pd_free(merger->low.items);
}
