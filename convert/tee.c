#include "convert/tee.h"

#include "writers/helpers.h"

/* With this many batches unfinished, the second thread is what the job waits for. */
#define LONG_BACKLOG 3
#define MOST_DRAFTING_HELPERS 8

_Static_assert(LONG_BACKLOG + 1 + MOST_DRAFTING_HELPERS < PD_WORKER_TASKS, "each batch is a task");

static bool pass_samples(struct pd_consumer *consumer, const struct pd_batch *batch, size_t first,
			 size_t end)
{
	return first == end ||
	       pd_consumer_take_samples(consumer, batch->samples.items + first, end - first);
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

static bool pass_batch(struct pd_consumer *consumer, const struct pd_batch *batch, size_t passed)
{
	for (const struct pd_interlude *interlude = batch->first; interlude;
	     interlude = interlude->next) {
		if (!pass_samples(consumer, batch, passed, interlude->position) ||
		    !pass_interlude(consumer, batch, interlude))
			return false;
		passed = interlude->position;
	}
	return pass_samples(consumer, batch, passed, batch->samples.count);
}

/* The second thread's task for each batch. */
static void consume(void *argument)
{
	struct pd_tee_slot *slot = argument;
	struct pd_tee *tee = slot->tee;
	size_t drafted = slot->has_draft ? pd_drafters_write(tee->drafters) : 0;

	slot->has_draft = false;
	pd_divert_notes(&tee->capture->notes, &tee->notes);
	pd_for_each(consumer, &tee->consumers)
		if (pd_failed(slot->batch->job) ||
		    !pass_batch(*consumer, slot->batch,
				(*consumer)->samples_stand_alone ? drafted : 0))
			break;
	pd_divert_notes(NULL, NULL);
	pd_batch_clear(slot->batch);
}

static struct pd_tee_slot *current_slot(struct pd_tee *tee)
{
	return &tee->slots[tee->turn];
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

/* Copies of the writer would notice a change to the header at different samples. */
static bool may_draft(const struct pd_tee *tee)
{
	return tee->drafters && tee->drafters_revision == tee->capture->header.revision &&
	       tee->has_passed_samples && !tee->filling->first;
}

/* Rather than wait for an empty batch, this thread drafts too. */
static void draft_if_behind(struct pd_tee *tee, struct pd_worker *worker)
{
	size_t backlog = pd_worker_backlog(worker);

	if (backlog < LONG_BACKLOG || !may_draft(tee))
		return;
	current_slot(tee)->has_draft = true;
	pd_drafters_queue(tee->drafters, tee->filling);
	if (backlog == tee->depth - 1)
		pd_drafters_help(tee->drafters);
}

bool pd_tee_hand_over(struct pd_tee *tee)
{
	struct pd_worker *worker = &tee->capture->job->worker;

	if (!tee->has_handed_over && tee->consumers.count)
		pd_worker_start(worker, tee->jobs);
	tee->has_handed_over = true;
	draft_if_behind(tee, worker);
	tee->has_passed_samples |= tee->filling->samples.count > 0;
	pd_worker_queue(worker, consume, current_slot(tee));
	pd_worker_wait_for_all_but(worker, tee->depth - 1);
	/* One thread keeps to one batch, which then stays in the cache. */
	tee->turn = (tee->turn + worker->is_running) % tee->depth;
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
	tee->depth = LONG_BACKLOG + 1;
	capture->header.before_change = drain_before_change;
	capture->header.context = tee;
}

static void close_drafters(struct pd_tee *tee)
{
	pd_drafters_close(tee->drafters);
	tee->drafters = NULL;
	tee->target = NULL;
}

void pd_tee_close_consumers(struct pd_tee *tee)
{
	if (tee->has_handed_over || tee->consumers.count)
		pd_worker_stop(&tee->capture->job->worker);
	close_drafters(tee);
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

static bool open_drafters(struct pd_tee *tee)
{
	const struct pd_output *output = tee->target->output;
	size_t helpers = PD_MIN(pd_drafting_helpers(output), MOST_DRAFTING_HELPERS);

	if (!pd_may_draft(output))
		return true;
	tee->drafters = pd_drafters_open(tee->target, helpers);
	tee->depth += helpers;
	tee->drafters_revision = tee->capture->header.revision;
	return tee->drafters;
}

bool pd_tee_begin(struct pd_tee *tee)
{
	pd_for_each(consumer, &tee->consumers)
		if (((*consumer)->begin && !(*consumer)->begin(*consumer)) ||
		    ((*consumer)->samples_stand_alone && !open_drafters(tee)))
			return false;
	sum_up_demand(tee);
	return true;
}

bool pd_tee_finish(struct pd_tee *tee)
{
	close_drafters(tee);
	pd_merge_notes(tee->capture->job, &tee->capture->notes, &tee->notes);
	pd_for_each(consumer, &tee->consumers)
		if (pd_failed(tee->capture->job) ||
		    ((*consumer)->finish && !(*consumer)->finish(*consumer)))
			return false;
	return !pd_failed(tee->capture->job);
}
