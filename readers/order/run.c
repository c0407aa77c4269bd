#include "readers/order/run.h"

struct pd_run *pd_run_new(u64 sequence, unsigned level, struct pd_job *job)
{
	struct pd_run *run = pd_new(struct pd_run, job);

	if (run)
		*run = (struct pd_run){ .sequence = sequence, .level = level, .spilled.job = job };
	return run;
}

void pd_run_free(struct pd_run *run)
{
	if (!run)
		return;
	pd_spool_close(&run->spilled);
	pd_buffer_free(&run->window.bytes);
	pd_free(run);
}

bool pd_run_spill(struct pd_run *run)
{
	struct pd_span bytes = pd_buffer_span(&run->window.bytes);

	run->window.bytes.count = 0;
	return pd_spool_flush(&run->spilled, bytes);
}

bool pd_run_refill(struct pd_run *run)
{
	const struct pd_run_entry *entry =
		(const void *)pd_spool_peek(&run->spilled, &run->window, sizeof(*entry));

	return entry && pd_spool_peek(&run->spilled, &run->window, sizeof(*entry) + entry->size);
}

bool pd_heap_add(struct pd_run_heap *heap, struct pd_run *run, struct pd_job *job)
{
	if (!pd_run_ready(run) || !pd_push(&heap->runs, run, job)) {
		pd_run_free(run);
		return !pd_failed(job);
	}
	struct pd_run **runs = heap->runs.items;
	size_t at = heap->runs.count - 1;

	for (; at && pd_run_precedes(run, runs[(at - 1) / 2]); at = (at - 1) / 2)
		runs[at] = runs[(at - 1) / 2];
	runs[at] = run;
	return true;
}

size_t pd_heap_advance(struct pd_run_heap *heap)
{
	struct pd_run *top = heap->runs.items[0];
	size_t memory = pd_run_memory(top);

	if (pd_run_ready(top)) {
		pd_heap_sink(heap, top);
		return 0;
	}
	pd_heap_sink(heap, heap->runs.items[--heap->runs.count]);
	pd_run_free(top);
	return memory;
}

void pd_heap_free(struct pd_run_heap *heap)
{
	pd_for_each(run, &heap->runs)
		pd_run_free(*run);
	pd_free(heap->runs.items);
	*heap = (struct pd_run_heap){ 0 };
}
