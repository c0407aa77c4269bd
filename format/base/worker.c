#include "format/base/worker.h"

#include <sched.h>

bool pd_worker_would_help(unsigned jobs)
{
	cpu_set_t allowed;

	if (jobs)
		return jobs > 1;
	/* It fails where there are more CPUs than the set has room for. */
	return sched_getaffinity(0, sizeof(allowed), &allowed) || CPU_COUNT(&allowed) > 1;
}

static void *run(void *argument)
{
	struct pd_worker *worker = argument;

	pthread_mutex_lock(&worker->lock);
	while (worker->finished < worker->handed_over || !worker->must_stop) {
		if (worker->finished == worker->handed_over) {
			pthread_cond_wait(&worker->changed, &worker->lock);
			continue;
		}
		pthread_mutex_unlock(&worker->lock);
		worker->work(worker->context, worker->finished % PD_WORKER_BATCHES);
		pthread_mutex_lock(&worker->lock);
		worker->finished++;
		pthread_cond_signal(&worker->changed);
	}
	pthread_mutex_unlock(&worker->lock);
	return NULL;
}

static bool start(struct pd_worker *worker)
{
	worker->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
	worker->changed = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
	return worker->is_running = !pthread_create(&worker->thread, NULL, run, worker);
}

static void wait_for_all_but(struct pd_worker *worker, unsigned most_unfinished)
{
	pthread_mutex_lock(&worker->lock);
	while (worker->handed_over - worker->finished > most_unfinished)
		pthread_cond_wait(&worker->changed, &worker->lock);
	pthread_mutex_unlock(&worker->lock);
}

void pd_worker_hand_over(struct pd_worker *worker)
{
	if (!worker->is_running && (worker->is_unthreaded || !start(worker))) {
		worker->work(worker->context, pd_worker_batch_to_fill(worker));
		return;
	}
	pthread_mutex_lock(&worker->lock);
	worker->handed_over++;
	pthread_mutex_unlock(&worker->lock);
	/* Outside the lock, or the worker would wake only to wait for that. */
	pthread_cond_signal(&worker->changed);
	wait_for_all_but(worker, PD_WORKER_BATCHES - 1);
}

void pd_worker_wait(struct pd_worker *worker)
{
	if (worker->is_running)
		wait_for_all_but(worker, 0);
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
