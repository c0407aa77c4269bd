/* A run: records in ascending time, held in memory or in a scratch file. */
#pragma once

#include "format/layout/spool.h"
#include "format/model/capture.h"

/* What precedes each body in a run. Only this process ever reads it back. */
struct __attribute__((packed, may_alias)) pd_run_entry {
	u64 time, offset;
	u16 size, misc, event_index;
	u8 type, order;
};

struct pd_run {
	u64 time;	/* of the first record left */
	u64 sequence;	/* of two records with one time, that of the lower run came first */
	unsigned level; /* 0 in memory; otherwise how many merges made it */
	struct pd_spool_reader window; /* in memory, this is all of it */
	struct pd_spool spilled;
};

struct pd_run *pd_run_new(u64 sequence, unsigned level, struct pd_job *job);
void pd_run_free(struct pd_run *run);

static inline size_t pd_run_size_of(const struct pd_record *record)
{
	return sizeof(struct pd_run_entry) + record->body.size;
}

/* In place: copying an entry that was just put together stalls the processor. */
static inline void pd_run_put(u8 *room, const struct pd_record *record)
{
	struct pd_run_entry *entry = (void *)room;

	entry->time = record->time;
	entry->offset = record->offset;
	entry->size = (u16)record->body.size;
	entry->misc = record->misc;
	entry->event_index = (u16)record->event->index;
	entry->type = (u8)record->type;
	entry->order = record->order;
	memcpy(entry + 1, record->body.data, record->body.size);
}

static inline bool pd_run_append(struct pd_run *run, const struct pd_record *record,
				 struct pd_job *job)
{
	u8 *room = pd_buffer_extend(&run->window.bytes, pd_run_size_of(record), job);

	if (room)
		pd_run_put(room, record);
	return room;
}

/* Moves what has been appended to the run's file. */
bool pd_run_spill(struct pd_run *run);
bool pd_run_refill(struct pd_run *run);

/* Makes the next record ready and sets the run's time. False if none is left. */
static inline bool pd_run_ready(struct pd_run *run)
{
	if ((run->level && !pd_run_refill(run)) || run->window.next == run->window.bytes.count)
		return false;
	memcpy(&run->time, run->window.bytes.items + run->window.next, sizeof(run->time));
	return true;
}

/* The record lasts until pd_run_ready(). */
static inline void pd_run_take(struct pd_run *run, const struct pd_capture *capture,
			       struct pd_record *record)
{
	const struct pd_run_entry *entry =
		(const void *)(run->window.bytes.items + run->window.next);

	run->window.next += sizeof(*entry) + entry->size;
	/* Runs were written a round or two ago, and have left the nearer caches. */
	__builtin_prefetch((const u8 *)entry + 512);
	*record = (struct pd_record){
		.type = entry->type,
		.misc = entry->misc,
		.order = entry->order,
		.body = { (const u8 *)(entry + 1), entry->size },
		.event = capture->header.events.items[entry->event_index],
		.time = entry->time,
		.offset = entry->offset,
	};
}

/* Runs that are ready, the earliest on top. It starts zeroed. */
struct pd_run_heap {
	PD_VECTOR(struct pd_run *) runs;
};

/* Takes over @run, and frees it if it is empty or on failure. */
bool pd_heap_add(struct pd_run_heap *heap, struct pd_run *run, struct pd_job *job);
/* Call after taking a record from the top run. Returns how much memory that freed. */
size_t pd_heap_advance(struct pd_run_heap *heap);
void pd_heap_free(struct pd_run_heap *heap);

static inline bool pd_run_precedes(const struct pd_run *first, const struct pd_run *second)
{
	return first->time != second->time ? first->time < second->time
					   : first->sequence < second->sequence;
}

/* Puts @sinking in place of the top run, and lets it fall to where it belongs. */
static inline void pd_heap_sink(struct pd_run_heap *heap, struct pd_run *sinking)
{
	struct pd_run **runs = heap->runs.items;
	size_t at = 0, count = heap->runs.count;

	for (size_t child; (child = 2 * at + 1) < count; at = child) {
		struct pd_run *rising = runs[child];

		if (child + 1 < count && pd_run_precedes(runs[child + 1], rising))
			rising = runs[++child];
		if (!pd_run_precedes(rising, sinking))
			break;
		runs[at] = rising;
	}
	runs[at] = sinking;
}

/* What a run counts against the budget. */
static inline size_t pd_run_memory(const struct pd_run *run)
{
	const size_t allocator_overhead = 48;

	return run->level ? 0 : sizeof(*run) + run->window.bytes.capacity + allocator_overhead;
}
