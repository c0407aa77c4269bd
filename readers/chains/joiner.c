/*
 * The kernel may defer a user callchain until the thread returns to user mode. The samples until
 * then hold a cookie, and a later record has the cookie and the chain. To keep the order, every
 * record from the first such sample on waits in a queue, which can be long if the thread sleeps.
 *
 * simpleperf's chains name their sample by thread and time, and come before it.
 */
#include "readers/chains/joiner.h"

#include "format/base/index.h"
#include "format/layout/spool.h"

/* In place of a chain's position. */
#define AWAITED UINT64_MAX
#define NO_CHAIN (UINT64_MAX - 1)
/* Its other kinds are the same chains before their cut ends were made up from other samples. */
#define SIMPLEPERF_JOINED_OFFLINE 2

/* In the queue, before each record. */
struct held {
	u64 chain;  /* its position in @chains */
	u64 leader; /* the position in the queue of the first sample that shares the chain */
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
	struct pd_spool queue;	/* struct held */
	struct pd_spool chains; /* each a u64 count, and that many addresses in host order */
	struct pd_spool_reader head;
	u64 queue_number;
	bool head_is_waiting, input_ended;
	struct pd_hash stays;		  /* by tid */
	struct pd_hash simpleperf_chains; /* positions, by tid and time */

	struct pd_raw_sample sample;
	PD_VECTOR(u64) addresses;

	struct pd_words chain;
};

/* @record's addresses follow their count, which is its word number @count_at. */
static u64 store_chain(struct joiner *joiner, const struct pd_record *record, size_t count_at)
{
	struct pd_job *job = joiner->capture->job;
	struct pd_cursor cursor = pd_cursor_over(record->body, record->order);
	u64 position = pd_spool_size(&joiner->chains);

	pd_take_words(&cursor, count_at);
	struct pd_words words = pd_take_words(&cursor, pd_take_u64(&cursor));
	u64 count = words.count;

	if (!pd_reserve(&joiner->addresses, words.count, job))
		return NO_CHAIN;
	for (size_t i = 0; i < words.count; i++)
		joiner->addresses.items[i] = pd_word(words, i);
	pd_spool_append(&joiner->chains, &count, sizeof(count));
	pd_spool_append(&joiner->chains, joiner->addresses.items, words.count * sizeof(u64));
	return position;
}

static bool attach_chain(struct joiner *joiner, u64 position, struct pd_record *record)
{
	struct pd_job *job = joiner->capture->job;
	u64 count;

	if (position >= NO_CHAIN)
		return true;
	if (!pd_spool_read(&joiner->chains, position, &count, sizeof(count)) ||
	    !pd_reserve(&joiner->addresses, (size_t)count, job))
		return false;
	joiner->chain = (struct pd_words){ (const u8 *)joiner->addresses.items, (size_t)count,
					   PD_HOST_ORDER };
	record->user_chain = &joiner->chain;
	return pd_spool_read(&joiner->chains, position + sizeof(count), joiner->addresses.items,
			     (size_t)count * sizeof(u64));
}

static void settle(struct joiner *joiner, struct stay *stay, u64 chain)
{
	if (!stay || !stay->is_awaited)
		return;
	stay->is_awaited = joiner->head_is_waiting = false;
	pd_spool_overwrite(&joiner->queue, stay->leader + offsetof(struct held, chain), &chain,
			   sizeof(chain));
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

static void await_chain(struct joiner *joiner, const struct pd_record *record, u64 cookie,
			struct held *held)
{
	/* Without a sample_id the chain's record names no thread. */
	struct stay *stay =
		stay_of(joiner, record->event->sample_id_size ? (u32)joiner->sample.id.tid : 0);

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

static void take_in_sample(struct joiner *joiner, const struct pd_record *record, struct held *held)
{
	struct pd_raw_sample *sample = &joiner->sample;

	if (!pd_sample_decode(record->event->layout, record->body, record->order, sample))
		return;
	struct pd_words chain = sample->callchain;
	const struct pd_hash_entry *entry =
		pd_hash_find(&joiner->simpleperf_chains, (u32)sample->id.tid, sample->id.time);

	if (entry)
		held->chain = entry->number;
	else if (chain.count >= 2 && pd_word(chain, chain.count - 2) == PD_CONTEXT_USER_DEFERRED)
		await_chain(joiner, record, pd_word(chain, chain.count - 1), held);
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
	struct held held = { .chain = NO_CHAIN, .leader = pd_spool_size(&joiner->queue) };

	if (bears_on_chains(joiner, record)) {
		if (record->type == PD_RECORD_SAMPLE)
			take_in_sample(joiner, record, &held);
		else
			take_in_other_record(joiner, record);
	}
	if (held.chain != AWAITED && !pd_spool_size(&joiner->queue))
		return !pd_failed(job) && attach_chain(joiner, held.chain, record);
	pd_spool_append(&joiner->queue, &held, sizeof(held));
	pd_spool_put_record(&joiner->queue, record);
	pd_capture_may_spool(joiner->capture, pd_spool_size(&joiner->queue));
	return false;
}

static void empty_queue(struct joiner *joiner)
{
	pd_spool_close(&joiner->queue);
	if (!joiner->simpleperf_chains.count)
		pd_spool_close(&joiner->chains);
	/* The window keeps its memory, which has the last record's bytes. */
	joiner->head.bytes.count = joiner->head.next = joiner->head.end = 0;
	joiner->queue_number++;
}

/* False if the oldest record has to wait. */
static bool release(struct joiner *joiner, struct pd_record *record)
{
	struct pd_spool_reader *head = &joiner->head;
	struct held held;
	const u8 *bytes = pd_spool_peek(&joiner->queue, head, sizeof(held));

	if (!bytes)
		return false;
	memcpy(&held, bytes, sizeof(held));
	if (held.chain == AWAITED &&
	    !pd_spool_read(&joiner->queue, held.leader + offsetof(struct held, chain), &held.chain,
			   sizeof(held.chain)))
		return false;
	joiner->head_is_waiting = held.chain == AWAITED && !joiner->input_ended;
	if (joiner->head_is_waiting)
		return false;
	head->next += sizeof(held);
	bool is_whole = pd_spool_next_record(&joiner->queue, head, record) &&
			attach_chain(joiner, held.chain, record);

	if (head->next == head->bytes.count && head->end == pd_spool_size(&joiner->queue))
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

	if (!pd_spool_size(&joiner->queue)) {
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
	pd_spool_close(&joiner->queue);
	pd_spool_close(&joiner->chains);
	pd_hash_free(&joiner->stays);
	pd_hash_free(&joiner->simpleperf_chains);
	pd_free(joiner->addresses.items);
	pd_buffer_free(&joiner->head.bytes);
	pd_free(joiner);
}

/* Only a file says up front who recorded it, and with which events. */
static bool may_have_separate_chains(const struct pd_capture *capture)
{
	pd_for_each(event, &capture->header.events)
		if ((*event)->attr.flags & PD_ATTR_DEFER_CALLCHAIN)
			return true;
	return capture->header.container != pd_file_reader.name ||
	       pd_header_feature(&capture->header, PD_FEATURE_SIMPLEPERF_META_INFO);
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
	joiner->queue.job = joiner->chains.job = capture->job;
	joiner->queue_number = 1;
	return &joiner->source;
}
