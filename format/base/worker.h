/*
 * A thread that runs tasks in the order in which they are submitted. While it is not running,
 * whoever submits a task runs it on the spot.
 */
#pragma once

#include "format/base/types.h"

#include <pthread.h>

#define PD_WORKER_TASKS 16
/* The usual 8 MiB would be a quarter of a small board's address space. */
#define PD_STACK_SIZE (1 << 20)

/* It starts zeroed. */
struct pd_worker {
	bool is_running, must_stop;
	pthread_t thread;
	pthread_mutex_t lock;
	pthread_cond_t changed;
	u64 submitted, finished;
	struct pd_worker_task {
		void (*run)(void *argument);
		void *argument;
	} tasks[PD_WORKER_TASKS];
};

/* @jobs, or if that is 0, the CPUs that we may use. */
unsigned pd_count_cores(unsigned jobs);

/* Does nothing if @jobs (0 for no preference) or the machine allows only one thread. */
void pd_worker_start(struct pd_worker *worker, unsigned jobs);
/* The caller sees to it that fewer than PD_WORKER_TASKS tasks are unfinished. */
void pd_worker_submit(struct pd_worker *worker, void (*run)(void *argument), void *argument);
/* The same, but an idle worker may sleep on until the next: waking it costs the caller dearly. */
void pd_worker_queue(struct pd_worker *worker, void (*run)(void *argument), void *argument);
/* How many tasks are unfinished. */
size_t pd_worker_backlog(struct pd_worker *worker);
void pd_worker_wait_for_all_but(struct pd_worker *worker, size_t most_unfinished);
/* These return once every task is finished. */
void pd_worker_wait(struct pd_worker *worker);
void pd_worker_stop(struct pd_worker *worker);
