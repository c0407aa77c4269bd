/* A second thread that works through batches in the order in which they are handed over. */
#pragma once

#include "format/base/types.h"

#include <pthread.h>

/* The caller keeps this many batches, and fills one while the worker has the others. */
#define PD_WORKER_BATCHES 4

/* It starts zeroed but for the first three. */
struct pd_worker {
	void (*work)(void *context, unsigned batch);
	void *context;
	bool is_unthreaded; /* the caller's own thread does the work */

	bool is_running, must_stop;
	pthread_t thread;
	pthread_mutex_t lock;
	pthread_cond_t changed;
	u64 handed_over, finished;
};

/* Whether @jobs, which is 0 for no preference, and this machine allow a second thread. */
bool pd_worker_would_help(unsigned jobs);

static inline unsigned pd_worker_batch_to_fill(const struct pd_worker *worker)
{
	return worker->handed_over % PD_WORKER_BATCHES;
}

/* Returns once the next batch is free. Where no thread can be had, it does the work itself. */
void pd_worker_hand_over(struct pd_worker *worker);
/* Returns once all that was handed over is done. */
void pd_worker_wait(struct pd_worker *worker);
void pd_worker_stop(struct pd_worker *worker);
