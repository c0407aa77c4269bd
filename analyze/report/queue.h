/*
 * Counts samples in the hists a batch at a time, so that their cache misses overlap, and on a
 * second thread if one is allowed. The tally's rows are the queue's alone until it is flushed.
 */
#pragma once

#include "analyze/report/hists.h"
#include "format/base/worker.h"

/* It starts zeroed. */
struct pd_hists_queue {
	struct pd_hists *hists;
	struct pd_worker worker;
	struct pd_hists_batch *batches[PD_WORKER_BATCHES], *filling;
};

/* Whether these keys read only what the queue keeps of a sample. */
bool pd_queue_takes(const struct pd_keys *keys);
/* For a @hists with such keys. */
bool pd_queue_init(struct pd_hists_queue *queue, struct pd_hists *hists, bool has_thread);
bool pd_queue_sample(struct pd_hists_queue *queue, const struct pd_sample *sample);
bool pd_queue_flush(struct pd_hists_queue *queue);
/* Call before the tally is freed. */
void pd_queue_free(struct pd_hists_queue *queue);
