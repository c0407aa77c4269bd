/*
 * Counts samples in a tally a batch at a time, so that their cache misses overlap, and on a second
 * thread if one is allowed. The tally's rows are the queue's alone until it is flushed.
 */
#pragma once

#include "analyze/report/tally.h"
#include "format/base/worker.h"

/* It starts zeroed. */
struct pd_tally_queue {
	struct pd_tally *tally;
	struct pd_worker worker;
	struct pd_tally_batch *batches[PD_WORKER_BATCHES], *filling;
};

/* Whether these keys read only what the queue keeps of a sample. */
bool pd_queue_takes(const struct pd_keys *keys);
/* For a @tally with such keys. */
bool pd_queue_init(struct pd_tally_queue *queue, struct pd_tally *tally, bool has_thread);
bool pd_queue_sample(struct pd_tally_queue *queue, const struct pd_sample *sample);
bool pd_queue_flush(struct pd_tally_queue *queue);
/* Call before the tally is freed. */
void pd_queue_free(struct pd_tally_queue *queue);
