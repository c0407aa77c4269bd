/*
 * The kernel may defer a user callchain until the thread returns to user mode. The samples until
 * then hold a cookie, and a later record has the cookie and the chain. To keep the order, every
 * record from the first such sample on waits in a queue, which can be long if the thread sleeps.
 *
 * simpleperf's chains name their sample by thread and time, and come before it.
 */
#include "readers/chains/joiner.h"

#include "format/base/index.h"
#include "readers/chains/backlog.h"

/* In place of a chain's position. */
#define AWAITED UINT64_MAX
#define NO_CHAIN (UINT64_MAX - 1)
/* Its other kinds are the same chains before their cut ends were made up from other samples. */
#define SIMPLEPERF_JOINED_OFFLINE 2

/* In the queue, before the record's body and payload. */
struct held {
	u64 chain;  /* its position in @chains */
	u64 leader; /* the position in the queue of the first sample that shares the chain */
	struct pd_record record;
};

/* A thread's latest stay in the kernel. */
struct stay {
	u64 cookie, leader;
	u64 queue_number; /* which filling of the queue @leader is in */
	bool is_awaited;
};

struct joiner {
	struct pd_source source;
	struct pd_source *sorted;
	struct pd_capture *capture;
	struct pd_backlog queue;  /* struct held */
	struct pd_backlog chains; /* each a u64 count, and that many addresses in host order */
	u64 head, queue_number;
	bool head_is_waiting, input_ended;
	struct pd_hash stays;		  /* by tid */
	struct pd_hash simpleperf_chains; /* positions, by tid and time */

	struct pd_raw_sample sample;
	PD_VECTOR(u64) addresses;
	struct pd_buffer bytes;
	struct pd_words chain;
};

static struct pd_span bytes_of(const void *object, size_t size)
{
	return (struct pd_span){ object, size };
}

/* @record's addresses follow their count, which is its word number @count_at. */
static u64 store_chain(struct joiner *joiner, const struct pd_record *record, size_t count_at)
{
	struct pd_job *job = joiner->capture->job;
	struct pd_cursor cursor = pd_cursor_over(record->body, record->order);
	u64 position = pd_backlog_size(&joiner->chains);

	pd_take_words(&cursor, count_at);
	struct pd_words words = pd_take_words(&cursor, pd_take_u64(&cursor));
	u64 count = words.count;

	if (!pd_reserve(&joiner->addresses, words.count, job))
		return NO_CHAIN;
	for (size_t i = 0; i < words.count; i++)
		joiner->addresses.items[i] = pd_word(words, i);
	pd_backlog_append(&joiner->chains, bytes_of(&count, sizeof(count)), job);
	pd_backlog_append(&joiner->chains,
			  bytes_of(joiner->addresses.items, words.count * sizeof(u64)), job);
	return position;
}

static bool attach_chain(struct joiner *joiner, u64 position, struct pd_record *record)
{
	struct pd_job *job = joiner->capture->job;
	u64 count;

	if (position >= NO_CHAIN)
		return true;
	if (!pd_backlog_read(&joiner->chains, position, &count, sizeof(count), job) ||
	    !pd_reserve(&joiner->addresses, (size_t)count, job))
		return false;
	joiner->chain = (struct pd_words){ (const u8 *)joiner->addresses.items, (size_t)count,
					   PD_HOST_ORDER };
	record->user_chain = &joiner->chain;
	return pd_backlog_read(&joiner->chains, position + sizeof(count), joiner->addresses.items,
			       (size_t)count * sizeof(u64), job);
}

static void settle(struct joiner *joiner, struct stay *stay, u64 chain)
{
	if (!stay || !stay->is_awaited)
		return;
	stay->is_awaited = joiner->head_is_waiting = false;
	pd_backlog_overwrite(&joiner->queue, stay->leader + offsetof(struct held, chain),
			     bytes_of(&chain, sizeof(chain)), joiner->capture->job);
}

static void take_in_other_record(struct joiner *joiner, const struct pd_record *record)
{
	struct pd_record_fields fields;

	if (record->opaque || pd_record_decode(record, &fields))
		return;
	if (record->type == PD_RECORD_EXIT) {
		settle(joiner, pd_hash_get(&joiner->stays, (u32)fields.task.tid, 0), NO_CHAIN);
	} else if (record->type == PD_RECORD_CALLCHAIN_DEFERRED) {
		struct stay *stay = pd_hash_get(&joiner->stays, (u32)fields.sample_id.tid, 0);

		if (stay && stay->is_awaited && stay->cookie == fields.cookie)
			settle(joiner, stay, store_chain(joiner, record, 1));
	} else if (fields.simpleperf_callchain.kind == SIMPLEPERF_JOINED_OFFLINE) {
		struct pd_hash_entry *entry = pd_hash_add(
			&joiner->simpleperf_chains, (u32)fields.simpleperf_callchain.tid,
			fields.simpleperf_callchain.time, joiner->capture->job);

		if (entry)
			entry->number = store_chain(joiner, record, 3);
	}
}

static struct stay *stay_of(struct joiner *joiner, u32 tid)
{
	struct pd_capture *capture = joiner->capture;

	return pd_find_or_alloc(&joiner->stays, tid, 0, &capture->arena, sizeof(struct stay),
				capture->job);
}

static void await_chain(struct joiner *joiner, u64 cookie, struct held *held)
{
	/* Without a sample_id the chain's record names no thread. */
	struct stay *stay = stay_of(
		joiner, held->record.event->sample_id_size ? (u32)joiner->sample.id.tid : 0);

	if (!stay)
		return;
	if (stay->cookie != cookie || stay->queue_number != joiner->queue_number) {
		/* The thread has been in user mode since, so a chain still awaited was lost. */
		settle(joiner, stay, NO_CHAIN);
		*stay = (struct stay){ cookie, held->leader, joiner->queue_number, true };
	}
	held->chain = AWAITED;
	held->leader = stay->leader;
}

static void take_in_sample(struct joiner *joiner, struct held *held)
{
	const struct pd_record *record = &held->record;
	struct pd_raw_sample *sample = &joiner->sample;

	if (!pd_sample_decode(record->event->layout, record->body, record->order, sample))
		return;
	struct pd_words chain = sample->callchain;
	const struct pd_hash_entry *entry =
		pd_hash_find(&joiner->simpleperf_chains, (u32)sample->id.tid, sample->id.time);

	if (entry)
		held->chain = entry->number;
	else if (chain.count >= 2 && pd_word(chain, chain.count - 2) == PD_CONTEXT_USER_DEFERRED)
		await_chain(joiner, pd_word(chain, chain.count - 1), held);
}

static inline bool bears_on_chains(const struct joiner *joiner, const struct pd_record *record)
{
	if (record->type == PD_RECORD_SAMPLE)
		return (record->event->attr.flags & PD_ATTR_DEFER_CALLCHAIN) ||
		       joiner->simpleperf_chains.count;
	return record->type == PD_RECORD_CALLCHAIN_DEFERRED ||
	       (record->type == PD_RECORD_EXIT && joiner->stays.count) ||
	       record->type == PD_RECORD_SIMPLEPERF_CALLCHAIN;
}

/* True if @record can pass at once; otherwise it has joined the queue. */
static bool admit(struct joiner *joiner, struct pd_record *record)
{
	struct pd_job *job = joiner->capture->job;
	struct held held = { NO_CHAIN, pd_backlog_size(&joiner->queue), *record };

	if (bears_on_chains(joiner, record)) {
		if (record->type == PD_RECORD_SAMPLE)
			take_in_sample(joiner, &held);
		else
			take_in_other_record(joiner, record);
	}
	if (held.chain != AWAITED && !pd_backlog_size(&joiner->queue))
		return !pd_failed(job) && attach_chain(joiner, held.chain, record);
	pd_backlog_append(&joiner->queue, bytes_of(&held, sizeof(held)), job);
	pd_backlog_append(&joiner->queue, record->body, job);
	pd_backlog_append(&joiner->queue, record->payload, job);
	return false;
}

static bool take_bytes(struct joiner *joiner, struct pd_span *span, u8 *room)
{
	span->data = room;
	joiner->head += span->size;
	return pd_backlog_read(&joiner->queue, joiner->head - span->size, room, span->size,
			       joiner->capture->job);
}

static void empty_queue(struct joiner *joiner)
{
	pd_backlog_free(&joiner->queue);
	if (!joiner->simpleperf_chains.count)
		pd_backlog_free(&joiner->chains);
	joiner->head = 0;
	joiner->queue_number++;
}

/* False if the oldest record has to wait. */
static bool release(struct joiner *joiner, struct pd_record *record)
{
	struct pd_job *job = joiner->capture->job;
	struct held held;

	if (!pd_backlog_read(&joiner->queue, joiner->head, &held, sizeof(held), job) ||
	    (held.chain == AWAITED &&
	     !pd_backlog_read(&joiner->queue, held.leader + offsetof(struct held, chain),
			      &held.chain, sizeof(held.chain), job)))
		return false;
	joiner->head_is_waiting = held.chain == AWAITED && !joiner->input_ended;
	if (joiner->head_is_waiting)
		return false;
	*record = held.record;
	joiner->head += sizeof(held);
	joiner->bytes.count = 0;
	u8 *room = pd_buffer_extend(&joiner->bytes, record->body.size + record->payload.size, job);
	bool is_whole = room && take_bytes(joiner, &record->body, room) &&
			take_bytes(joiner, &record->payload, room + record->body.size) &&
			attach_chain(joiner, held.chain, record);

	if (joiner->head == pd_backlog_size(&joiner->queue))
		empty_queue(joiner);
	return is_whole;
}

static inline bool read_record(struct joiner *joiner, struct pd_record *record)
{
	joiner->input_ended = joiner->input_ended || !joiner->sorted->next(joiner->sorted, record);
	record->user_chain = NULL;
	return !joiner->input_ended;
}

static bool next_from_queue(struct joiner *joiner, struct pd_record *record)
{
	while (!pd_failed(joiner->capture->job)) {
		if (!joiner->head_is_waiting && release(joiner, record))
			return true;
		if (read_record(joiner, record))
			admit(joiner, record);
		else
			joiner->head_is_waiting = false;
	}
	return false;
}

static bool next_joined(struct pd_source *source, struct pd_record *record)
{
	struct joiner *joiner = (struct joiner *)source;

	if (!pd_backlog_size(&joiner->queue)) {
		if (!read_record(joiner, record))
			return false;
		if (!bears_on_chains(joiner, record) || admit(joiner, record))
			return true;
	}
	return next_from_queue(joiner, record);
}

static void close_joiner(struct pd_source *source)
{
	struct joiner *joiner = (struct joiner *)source;

	pd_source_close(joiner->sorted);
	pd_backlog_free(&joiner->queue);
	pd_backlog_free(&joiner->chains);
	pd_hash_free(&joiner->stays);
	pd_hash_free(&joiner->simpleperf_chains);
	free(joiner->addresses.items);
	pd_buffer_free(&joiner->bytes);
	free(joiner);
}

/* Only a file says up front who recorded it, and with which events. */
static bool may_have_separate_chains(const struct pd_capture *capture)
{
	pd_for_each(event, &capture->events)
		if ((*event)->attr.flags & PD_ATTR_DEFER_CALLCHAIN)
			return true;
	return capture->container != pd_file_reader.name ||
	       pd_capture_feature(capture, PD_FEATURE_SIMPLEPERF_META_INFO);
}

struct pd_source *pd_joiner_open(struct pd_source *sorted, struct pd_capture *capture)
{
	if (!sorted || !may_have_separate_chains(capture))
		return sorted;
	struct joiner *joiner = pd_new(struct joiner, capture->job);

	if (!joiner) {
		pd_source_close(sorted);
		return NULL;
	}
	joiner->source = (struct pd_source){ next_joined, .close = close_joiner };
	joiner->sorted = sorted;
	joiner->capture = capture;
	joiner->queue_number = 1;
	return &joiner->source;
}
