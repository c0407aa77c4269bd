#include "format/base/worker.h"

#include <sched.h>

unsigned pd_count_cores(unsigned jobs)
{
	cpu_set_t allowed;

	if (jobs)
		return jobs;
	/* It fails where there are more CPUs than the set has room for. */
	return sched_getaffinity(0, sizeof(allowed), &allowed) ? CPU_SETSIZE
							       : (unsigned)CPU_COUNT(&allowed);
}

static void *run_tasks(void *argument)
{
	struct pd_worker *worker = argument;

	pthread_mutex_lock(&worker->lock);
	while (worker->finished < worker->submitted || !worker->must_stop) {
		if (worker->finished == worker->submitted) {
			pthread_cond_wait(&worker->changed, &worker->lock);
			continue;
		}
		struct pd_worker_task task = worker->tasks[worker->finished % PD_WORKER_TASKS];

		pthread_mutex_unlock(&worker->lock);
		task.run(task.argument);
		pthread_mutex_lock(&worker->lock);
		worker->finished++;
		pthread_cond_signal(&worker->changed);
	}
	pthread_mutex_unlock(&worker->lock);
	return NULL;
}

void pd_worker_start(struct pd_worker *worker, unsigned jobs)
{
	pthread_attr_t attributes;

	if (worker->is_running || pd_count_cores(jobs) < 2 || pthread_attr_init(&attributes))
		return;
	*worker = (struct pd_worker){ .lock = PTHREAD_MUTEX_INITIALIZER,
				      .changed = PTHREAD_COND_INITIALIZER };
	pthread_attr_setstacksize(&attributes, PD_STACK_SIZE);
	worker->is_running = !pthread_create(&worker->thread, &attributes, run_tasks, worker);
	pthread_attr_destroy(&attributes);
}

size_t pd_worker_backlog(struct pd_worker *worker)
{
	if (!worker->is_running)
		return 0;
	pthread_mutex_lock(&worker->lock);
	size_t backlog = (size_t)(worker->submitted - worker->finished);

	pthread_mutex_unlock(&worker->lock);
	return backlog;
}

void pd_worker_wait_for_all_but(struct pd_worker *worker, size_t most_unfinished)
{
	if (!worker->is_running)
		return;
	pthread_mutex_lock(&worker->lock);
	while (worker->submitted - worker->finished > most_unfinished)
		pthread_cond_wait(&worker->changed, &worker->lock);
	pthread_mutex_unlock(&worker->lock);
}

static void submit(struct pd_worker *worker, struct pd_worker_task task, unsigned wakes_at)
{
	if (!worker->is_running) {
		task.run(task.argument);
		return;
	}
	pthread_mutex_lock(&worker->lock);
	worker->tasks[worker->submitted++ % PD_WORKER_TASKS] = task;
	bool wakes = worker->submitted - worker->finished >= wakes_at;

	pthread_mutex_unlock(&worker->lock);
	/* Outside the lock, or the worker would wake only to wait for that. */
	if (wakes)
		pthread_cond_signal(&worker->changed);
}

void pd_worker_submit(struct pd_worker *worker, void (*run)(void *argument), void *argument)
{
	submit(worker, (struct pd_worker_task){ .run = run, .argument = argument }, 1);
}

void pd_worker_queue(struct pd_worker *worker, void (*run)(void *argument), void *argument)
{
	submit(worker, (struct pd_worker_task){ .run = run, .argument = argument }, 2);
}

void pd_worker_wait(struct pd_worker *worker)
{
	if (!worker->is_running)
		return;
	pthread_cond_signal(&worker->changed);
	pd_worker_wait_for_all_but(worker, 0);
}

void pd_worker_stop(struct pd_worker *worker)
{
	if (!worker->is_running)
		return;
	pthread_mutex_lock(&worker->lock);
	worker->must_stop = true;
	pthread_cond_signal(&worker->changed);
	pthread_mutex_unlock(&worker->lock);
	pthread_join(worker->thread, NULL);
	worker->is_running = false;
}
