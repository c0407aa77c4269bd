#include "convert/resolve/itrace/store.h"

#define MAX_QUEUES 16384
#define MOST_PADDING 7
/* So much of a snapshot's end is looked for in the next one. It holds a PSB, and so a time. */
#define TAIL_SIZE 8192

enum owner {
	OWNER_CPU,
	OWNER_THREAD,
};

struct buffer {
	u64 position; /* in the store */
	u64 offset;   /* in all that went through the ring */
	u64 size;
};

/* An AUX record. */
struct run {
	u64 start, end, flags, when;
	s32 cpu, tid;
};

struct pd_aux_queue {
	u32 index;
	s32 cpu, tid;
	struct pd_spooled_list buffers;
	struct buffer
		current; /* the newest while they are added, and the next while they are cut */
	u64 cut_until;
	bool has_pieces, follows_loss, is_raw;
};

static struct pd_aux_queue *queue_of_buffer(struct pd_aux_store *store,
					    const struct pd_auxtrace *buffer)
{
	struct pd_capture *capture = store->capture;
	struct pd_hash_entry *entry =
		pd_hash_add(&store->queues_by_owner, buffer->cpu < 0 ? OWNER_THREAD : OWNER_CPU,
			    (u32)(buffer->cpu < 0 ? buffer->tid : buffer->cpu), capture->job);

	if (!entry || entry->pointer)
		return entry ? entry->pointer : NULL;
	if (store->queues.count == MAX_QUEUES) {
		pd_capture_refuse(capture,
				  "it traced more CPUs or threads than the limit of %d; "
				  "--no-itrace reads the rest of it",
				  MAX_QUEUES);
		return NULL;
	}
	struct pd_aux_queue *queue =
		pd_arena_new(&capture->arena, struct pd_aux_queue, capture->job);

	if (!queue || !pd_push(&store->queues, queue, capture->job))
		return NULL;
	*queue = (struct pd_aux_queue){ .index = (u32)store->queues.count - 1,
					.cpu = PD_MAX(buffer->cpu, -1),
					.tid = buffer->tid };
	return entry->pointer = queue;
}

/* How many of @bytes repeat the end of @last, which loses its padding. */
static size_t overlap_by_content(struct pd_aux_store *store, struct buffer *last,
				 struct pd_span bytes)
{
	u8 tail[TAIL_SIZE];
	size_t size = (size_t)PD_MIN(last->size, sizeof(tail)), padding = 0;

	if (!pd_spool_read(&store->bytes, last->position + last->size - size, tail, size))
		return 0;
	while (padding < PD_MIN(size, MOST_PADDING) && !tail[size - padding - 1])
		padding++;
	const u8 *found =
		size > padding ? memmem(bytes.data, bytes.size, tail, size - padding) : NULL;

	if (!found)
		return 0;
	last->size -= padding;
	return (size_t)(found - bytes.data) + size - padding;
}

static bool ends_alike(struct pd_aux_store *store, const struct buffer *last, const u8 *bytes,
		       size_t count)
{
	u8 tail[64];
	size_t size = (size_t)PD_MIN(PD_MIN(last->size, count), sizeof(tail));

	return pd_spool_read(&store->bytes, last->position + last->size - size, tail, size) &&
	       !memcmp(tail, bytes + count - size, size);
}

/* Settles where @bytes lie in the ring, and returns how many of them are already there. */
static size_t place_after(struct pd_aux_store *store, struct buffer *last, u64 *offset,
			  struct pd_span bytes)
{
	if (store->lacks_offsets) {
		size_t repeated = overlap_by_content(store, last, bytes);

		*offset = last->offset + last->size + !repeated;
		return repeated;
	}
	u64 overlap = last->offset + last->size - *offset;

	if (overlap <= MOST_PADDING && overlap <= last->size) {
		last->size -= overlap;
		return 0;
	}
	/* Snapshots overlap if little was traced between them. */
	if (overlap > bytes.size || !ends_alike(store, last, bytes.data, (size_t)overlap))
		return 0;
	*offset += overlap;
	return (size_t)overlap;
}

static bool file_current(struct pd_aux_store *store, struct pd_aux_queue *queue)
{
	return !queue->current.size ||
	       pd_spooled_list_append(&store->links, &queue->buffers, &queue->current,
				      sizeof(queue->current));
}

bool pd_aux_store_add_buffer(struct pd_aux_store *store, const struct pd_auxtrace *buffer,
			     struct pd_span bytes)
{
	struct pd_aux_queue *queue = queue_of_buffer(store, buffer);
	u64 offset = buffer->offset;

	if (!queue)
		return false;
	store->is_per_thread = queue->cpu < 0;
	if (!store->reference)
		store->reference = buffer->reference;
	if (queue->current.size)
		bytes = pd_span_after(bytes, place_after(store, &queue->current, &offset, bytes));
	if (!bytes.size)
		return true;
	if (!file_current(store, queue))
		return false;
	queue->current = (struct buffer){ .position = pd_spool_size(&store->bytes),
					  .offset = offset,
					  .size = bytes.size };
	return pd_spool_append(&store->bytes, bytes.data, bytes.size);
}

bool pd_aux_store_add_run(struct pd_aux_store *store, const struct pd_record *record,
			  const struct pd_record_fields *fields, u64 when)
{
	u64 recorded = fields->has_sample_id ? record->event->attr.sample_type : 0;
	u64 start = fields->aux.offset, size = fields->aux.size;

	if (store->lacks_offsets)
		return true;
	if (fields->aux.flags & PD_AUX_OVERWRITE) { /* its offset is then that of its end */
		size = PD_MIN(size, start);
		start -= size;
	}
	struct run run = { .start = start,
			   .end = start + PD_MIN(size, UINT64_MAX - start),
			   .flags = fields->aux.flags,
			   .when = when,
			   .cpu = recorded & PD_SAMPLE_CPU ? fields->sample_id.cpu : -1,
			   .tid = recorded & PD_SAMPLE_TID ? fields->sample_id.tid : -1 };

	return pd_spooled_list_append(&store->links, &store->runs, &run, sizeof(run));
}

struct cutter {
	struct pd_aux_store *store;
	bool (*take)(void *context, const struct pd_piece *piece);
	void *context;
};

/* Hands out what @queue has before @until, each piece like @piece. Returns how many bytes. */
static u64 cut_queue(const struct cutter *cutter, struct pd_aux_queue *queue, u64 until,
		     struct pd_piece piece)
{
	struct buffer *buffer = &queue->current;
	u64 total = 0;

	piece.queue = queue->index;
	piece.is_raw = queue->is_raw;
	while ((buffer->size || pd_spooled_list_take(&cutter->store->links, &queue->buffers, buffer,
						     sizeof(*buffer))) &&
	       buffer->offset < until) {
		bool is_adjacent = queue->has_pieces && buffer->offset == queue->cut_until;

		piece.position = buffer->position;
		piece.size = PD_MIN(buffer->size, until - buffer->offset);
		piece.continues = is_adjacent && !queue->follows_loss;
		piece.is_near_loss |= queue->follows_loss || (queue->has_pieces && !is_adjacent);
		if (!cutter->take(cutter->context, &piece))
			break;
		total += piece.size;
		buffer->position += piece.size;
		buffer->offset += piece.size;
		buffer->size -= piece.size;
		queue->cut_until = buffer->offset;
		queue->has_pieces = true;
		queue->follows_loss = false;
	}
	return total;
}

/* For bytes that no AUX record tells of. */
static struct pd_piece untold_piece(const struct pd_aux_queue *queue, u64 when)
{
	return (struct pd_piece){ .when = when,
				  .cpu = queue->cpu,
				  .tid = queue->cpu < 0 ? queue->tid : -1 };
}

/* What SPE calls a collision, TRBE says where it stood still with a full buffer. */
static bool lost_bytes(const struct pd_aux_store *store, const struct run *run)
{
	return run->flags & (PD_AUX_HAS_GAP | (store->is_sampled ? 0 : PD_AUX_COLLISION));
}

static u64 cut_run(const struct cutter *cutter, struct pd_aux_queue *queue, const struct run *run)
{
	struct pd_piece piece = untold_piece(queue, run->when);
	bool has_loss = lost_bytes(cutter->store, run);

	queue->is_raw = run->flags & PD_AUX_RAW;
	cut_queue(cutter, queue, run->start, piece);
	if (queue->cpu < 0)
		piece.cpu = run->cpu;
	else if (queue->tid != -1) /* the event follows threads, so each switch ends a run */
		piece.tid = run->tid;
	/* Some hardware loses what follows a full buffer, and some what came first. */
	piece.is_near_loss = has_loss;
	u64 size = cut_queue(cutter, queue, run->end, piece);

	queue->follows_loss |= has_loss;
	return size;
}

static void take_run(const struct cutter *cutter, const struct run *run)
{
	struct pd_aux_store *store = cutter->store;
	struct pd_aux_queue *queue = pd_hash_get(&store->queues_by_owner, OWNER_CPU, (u32)run->cpu);
	u64 *gaps = store->capture->trace.gaps;

	if (!queue)
		queue = pd_hash_get(&store->queues_by_owner, OWNER_THREAD, (u32)run->tid);
	u64 saved = queue ? cut_run(cutter, queue, run) : 0;

	gaps[PD_GAP_COLLISION] += store->is_sampled && (run->flags & PD_AUX_COLLISION);
	if (run->flags & PD_AUX_OVERWRITE) /* snapshots keep only the newest trace, by design */
		return;
	gaps[PD_GAP_TRUNCATED] += lost_bytes(store, run);
	gaps[PD_GAP_UNSAVED] += saved < run->end - run->start;
}

bool pd_aux_store_cut(struct pd_aux_store *store, u64 last_when,
		      bool (*take)(void *context, const struct pd_piece *piece), void *context)
{
	struct cutter cutter = { .store = store, .take = take, .context = context };
	struct pd_job *job = store->capture->job;
	struct run run;

	pd_for_each(queue, &store->queues) {
		file_current(store, *queue);
		(*queue)->current.size = 0;
	}
	while (!pd_failed(job) &&
	       pd_spooled_list_take(&store->links, &store->runs, &run, sizeof(run)))
		take_run(&cutter, &run);
	pd_for_each(queue, &store->queues)
		if (!pd_failed(job))
			cut_queue(&cutter, *queue, UINT64_MAX, untold_piece(*queue, last_when));
	return !pd_failed(job);
}

void pd_aux_store_free(struct pd_aux_store *store)
{
	pd_spool_close(&store->bytes);
	pd_spool_close(&store->links);
	pd_free(store->queues.items);
	pd_hash_free(&store->queues_by_owner);
}
