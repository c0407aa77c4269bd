#include "convert/tee.h"

#define LOOKAHEAD 16

/* A sample leads to its symbol and dso, and those to names. Each is likely to miss the cache. */
static PD_ALWAYS_INLINE void fetch_ahead(const struct pd_sample *sample)
{
	static const struct pd_symbol no_symbol;
	static const struct pd_dso no_dso;
	const struct pd_frame *later = &sample[LOOKAHEAD / 2].frame,
			      *soon = &sample[LOOKAHEAD / 4].frame;

	pd_prefetch_sample(sample, LOOKAHEAD, 0);
	__builtin_prefetch(later->symbol);
	__builtin_prefetch(later->dso);
	__builtin_prefetch((soon->symbol ? soon->symbol : &no_symbol)->name);
	__builtin_prefetch((soon->dso ? soon->dso : &no_dso)->name);
}

static bool pass_samples(struct pd_consumer *consumer, const struct pd_batch *batch, size_t first,
			 size_t end)
{
	const struct pd_sample *samples = batch->samples.items;

	if (consumer->samples && first < end)
		return consumer->samples(consumer, samples + first, end - first);
	for (size_t i = first; consumer->sample && i < end; i++) {
		if (i + LOOKAHEAD < end)
			fetch_ahead(&samples[i]);
		if (!consumer->sample(consumer, &samples[i]))
			return false;
	}
	return true;
}

static bool pass_interlude(struct pd_consumer *consumer, const struct pd_batch *batch,
			   const struct pd_interlude *interlude)
{
	switch (interlude->kind) {
	case PD_INTERLUDE_RECORD:
		return !consumer->record || consumer->record(consumer, &interlude->record);
	case PD_INTERLUDE_SWITCH:
		return !consumer->context_switch ||
		       consumer->context_switch(consumer, &interlude->change);
	default:
		return !consumer->sample_record ||
		       consumer->sample_record(consumer, &interlude->record,
					       batch->samples.items + interlude->first_sample,
					       interlude->position - interlude->first_sample);
	}
}

static bool pass_batch(struct pd_consumer *consumer, const struct pd_batch *batch)
{
	size_t passed = 0;

	for (const struct pd_interlude *interlude = batch->first; interlude;
	     interlude = interlude->next) {
		if (!pass_samples(consumer, batch, passed, interlude->position) ||
		    !pass_interlude(consumer, batch, interlude))
			return false;
		passed = interlude->position;
	}
	return pass_samples(consumer, batch, passed, batch->samples.count);
}

/* The only code that runs beside the reader and the resolver. */
static void consume(void *argument)
{
	const struct pd_tee_slot *slot = argument;
	struct pd_tee *tee = slot->tee;

	pd_divert_notes(&tee->capture->notes, &tee->notes);
	pd_for_each(consumer, &tee->consumers)
		if (pd_failed(slot->batch->job) || !pass_batch(*consumer, slot->batch))
			break;
	pd_divert_notes(NULL, NULL);
	pd_batch_clear(slot->batch);
}

static struct pd_tee_slot *current_slot(struct pd_tee *tee)
{
	return &tee->slots[tee->handed_over % PD_WORKER_TASKS];
}

bool pd_tee_start_batch(struct pd_tee *tee)
{
	struct pd_tee_slot *slot = current_slot(tee);

	if (!slot->batch)
		*slot = (struct pd_tee_slot){ .tee = tee,
					      .batch = pd_batch_new(tee->capture->job) };
	tee->filling = slot->batch;
	return slot->batch;
}

struct pd_batch *pd_tee_exchange(struct pd_tee *tee, struct pd_batch *full)
{
	struct pd_batch *empty = tee->filling;

	full->job = tee->capture->job;
	current_slot(tee)->batch = tee->filling = full;
	return empty;
}

bool pd_tee_hand_over(struct pd_tee *tee)
{
	struct pd_worker *worker = &tee->capture->job->worker;

	if (!tee->handed_over && tee->consumers.count)
		pd_worker_start(worker, tee->jobs);
	pd_worker_queue(worker, consume, current_slot(tee));
	/* One thread keeps to one batch, which then stays in the cache. */
	tee->handed_over += worker->is_running ? 1 : PD_WORKER_TASKS;
	return pd_tee_start_batch(tee);
}

void pd_tee_drain(struct pd_tee *tee)
{
	/* Without consumers it has no part in the second thread, which may be another tee's. */
	if (!tee->consumers.count)
		return;
	pd_worker_wait(&tee->capture->job->worker);
	if (tee->filling)
		consume(current_slot(tee));
}

static void drain_before_change(void *tee)
{
	pd_tee_drain(tee);
}

void pd_tee_init(struct pd_tee *tee, struct pd_capture *capture, unsigned jobs)
{
	tee->capture = capture;
	tee->jobs = jobs;
	capture->header.before_change = drain_before_change;
	capture->header.context = tee;
}

void pd_tee_close_consumers(struct pd_tee *tee)
{
	if (tee->handed_over || tee->consumers.count)
		pd_worker_stop(&tee->capture->job->worker);
	while (tee->consumers.count)
		pd_consumer_close(tee->consumers.items[--tee->consumers.count]);
}

void pd_tee_free(struct pd_tee *tee)
{
	pd_tee_close_consumers(tee);
	for (size_t i = 0; i < PD_WORKER_TASKS; i++)
		pd_batch_free(tee->slots[i].batch);
	pd_free(tee->consumers.items);
	pd_free(tee->notes.items);
}

static void sum_up_demand(struct pd_tee *tee)
{
	tee->demand = (struct pd_demand){ 0 };
	pd_for_each(consumer, &tee->consumers) {
		tee->demand.parts |= (*consumer)->parts;
		tee->demand.records |= (*consumer)->record != NULL;
		tee->demand.sample_records |= (*consumer)->sample_record != NULL;
		tee->demand.switches |= (*consumer)->context_switch != NULL;
		tee->demand.waits |= (*consumer)->times_waits;
	}
	/* A tracepoint may be all that tells of switches. */
	tee->demand.parts |= tee->demand.switches ? PD_PART_DYNAMIC_FIELDS : 0;
}

bool pd_tee_add(struct pd_tee *tee, struct pd_consumer *consumer)
{
	if (!consumer || !pd_push(&tee->consumers, consumer, tee->capture->job)) {
		pd_consumer_close(consumer);
		return false;
	}
	sum_up_demand(tee);
	return true;
}

void pd_tee_drop(struct pd_tee *tee, struct pd_consumer *consumer)
{
	size_t kept = 0;

	pd_tee_drain(tee);
	pd_for_each(each, &tee->consumers)
		if (*each != consumer)
			tee->consumers.items[kept++] = *each;
	tee->consumers.count = kept;
	pd_consumer_close(consumer);
}

bool pd_tee_begin(struct pd_tee *tee)
{
	pd_for_each(consumer, &tee->consumers)
		if ((*consumer)->begin && !(*consumer)->begin(*consumer))
			return false;
	sum_up_demand(tee);
	return true;
}

bool pd_tee_finish(struct pd_tee *tee)
{
	pd_merge_notes(tee->capture->job, &tee->capture->notes, &tee->notes);
	pd_for_each(consumer, &tee->consumers)
		if (pd_failed(tee->capture->job) ||
		    ((*consumer)->finish && !(*consumer)->finish(*consumer)))
			return false;
	return !pd_failed(tee->capture->job);
}
