#include "readers/order/run.h"

#include "format/base/files.h"

#define REFILL_SIZE 32768

struct pd_run *pd_run_new(u64 sequence, unsigned level, struct pd_job *job)
{
	struct pd_run *run = pd_new(struct pd_run, job);

	if (run)
		*run = (struct pd_run){ .sequence = sequence, .level = level, .fd = -1 };
	return run;
}

void pd_run_free(struct pd_run *run)
{
	if (!run)
		return;
	pd_close(&run->fd);
	pd_buffer_free(&run->bytes);
	free(run);
}

bool pd_run_spill(struct pd_run *run, struct pd_job *job)
{
	if (run->fd < 0)
		run->fd = pd_open_scratch(job);
	if (run->fd < 0 || !pd_write_scratch(run->fd, pd_buffer_span(&run->bytes), job))
		return false;
	run->file_size += run->bytes.count;
	run->bytes.count = 0;
	return true;
}

static bool holds_whole_record(const struct pd_run *run)
{
	size_t left = run->bytes.count - run->next;
	struct pd_run_entry entry;

	if (left < sizeof(entry))
		return false;
	memcpy(&entry, run->bytes.items + run->next, sizeof(entry));
	return left >= sizeof(entry) + entry.size;
}

bool pd_run_refill(struct pd_run *run, struct pd_job *job)
{
	while (!holds_whole_record(run) && run->file_next < run->file_size) {
		size_t size = PD_MIN(REFILL_SIZE, run->file_size - run->file_next);

		pd_buffer_shift(&run->bytes, run->next);
		run->next = 0;
		u8 *room = pd_buffer_extend(&run->bytes, size, job);

		if (!room || !pd_read_scratch(run->fd, room, size, run->file_next, job))
			return false;
		run->file_next += size;
	}
	return true;
}

bool pd_heap_add(struct pd_run_heap *heap, struct pd_run *run, struct pd_job *job)
{
	if (!pd_run_ready(run, job) || !pd_push(&heap->runs, run, job)) {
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

size_t pd_heap_advance(struct pd_run_heap *heap, struct pd_job *job)
{
	struct pd_run *top = heap->runs.items[0];
	size_t memory = pd_run_memory(top);

	if (pd_run_ready(top, job)) {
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
	free(heap->runs.items);
	*heap = (struct pd_run_heap){ 0 };
}
