#include "readers/live/collector.h"

#include "readers/live/synthesis.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>

#define ROUND_MILLISECONDS 100
/* Past this the rings are left to overflow, which the kernel counts. */
#define MOST_WAITING_BYTES (8 * 1024 * 1024)

struct pd_collector {
	struct pd_open_counters *counters;
	struct pd_live_ending ending;
	bool ends_with_tasks;
	struct pollfd *watched; /* one event per place, then the ending's */
	size_t places, places_alive;
	pthread_t thread;

	pthread_mutex_t lock; /* for the rest */
	pthread_cond_t changed;
	struct pd_buffer waiting;
	bool is_finished, is_cancelled;
	struct pd_job *job;
};

/* False once the recording is over. */
static bool wait_for_round(struct pd_collector *collector)
{
	if (poll(collector->watched, collector->places + 1, ROUND_MILLISECONDS) > 0) {
		for (size_t i = 0; i < collector->places; i++) {
			if (collector->watched[i].revents & (POLLHUP | POLLERR)) {
				collector->watched[i].fd = -1;
				collector->places_alive--;
			}
		}
	}
	return !collector->ending.is_over(collector->ending.context) &&
	       (collector->places_alive || !collector->ends_with_tasks);
}

static bool drain_rings(struct pd_collector *collector)
{
	size_t before = collector->waiting.count;

	pd_for_each(ring, &collector->counters->rings)
		if (!pd_ring_drain(ring, &collector->waiting, collector->job))
			return false;
	return collector->waiting.count == before ||
	       pd_synthesize_round(&collector->waiting, collector->job);
}

static void *collect(void *context)
{
	struct pd_collector *collector = context;

	for (bool goes_on = true; goes_on;) {
		goes_on = wait_for_round(collector);
		if (!goes_on)
			pd_counters_switch(collector->counters, false);
		pthread_mutex_lock(&collector->lock);
		while (collector->waiting.count > MOST_WAITING_BYTES && !collector->is_cancelled)
			pthread_cond_wait(&collector->changed, &collector->lock);
		goes_on &= !collector->is_cancelled && drain_rings(collector);
		collector->is_finished = !goes_on;
		pthread_cond_signal(&collector->changed);
		pthread_mutex_unlock(&collector->lock);
	}
	return NULL;
}

static bool start_thread(struct pd_collector *collector, struct pd_job *job)
{
	const struct pd_open_counters *counters = collector->counters;

	collector->places = collector->places_alive = counters->fds.count / counters->per_place;
	collector->watched = pd_alloc(collector->places + 1, sizeof(struct pollfd), job);
	if (!collector->watched)
		return false;
	for (size_t i = 0; i < collector->places; i++)
		collector->watched[i] =
			(struct pollfd){ counters->fds.items[i * counters->per_place], POLLIN, 0 };
	collector->watched[collector->places] = (struct pollfd){ collector->ending.fd, POLLIN, 0 };
	errno = pthread_create(&collector->thread, NULL, collect, collector);
	return !errno || pd_fail_errno(job, "cannot start the thread that collects samples");
}

struct pd_collector *pd_collector_start(struct pd_open_counters *counters,
					struct pd_live_ending ending, bool ends_with_tasks,
					struct pd_job *job)
{
	struct pd_collector *collector = pd_new(struct pd_collector, job);

	if (!collector)
		return NULL;
	*collector = (struct pd_collector){ counters,
					    ending,
					    ends_with_tasks,
					    .job = job,
					    .lock = PTHREAD_MUTEX_INITIALIZER,
					    .changed = PTHREAD_COND_INITIALIZER };
	if (start_thread(collector, job))
		return collector;
	pd_free(collector->watched);
	pd_free(collector);
	return NULL;
}

bool pd_collector_take(struct pd_collector *collector, struct pd_buffer *records,
		       struct pd_job *job)
{
	struct pd_buffer spare = { records->items, 0, records->capacity };

	pthread_mutex_lock(&collector->lock);
	while (!collector->waiting.count && !collector->is_finished)
		pthread_cond_wait(&collector->changed, &collector->lock);
	*records = collector->waiting;
	collector->waiting = spare;
	pthread_cond_signal(&collector->changed);
	pthread_mutex_unlock(&collector->lock);
	return records->count && !pd_failed(job);
}

void pd_collector_free(struct pd_collector *collector)
{
	if (!collector)
		return;
	pthread_mutex_lock(&collector->lock);
	collector->is_cancelled = true;
	pthread_cond_signal(&collector->changed);
	pthread_mutex_unlock(&collector->lock);
	pthread_join(collector->thread, NULL);
	pd_buffer_free(&collector->waiting);
	pd_free(collector->watched);
	pd_free(collector);
}
