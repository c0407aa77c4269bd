#include "format/base/crew.h"

struct loop {
	pd_crew_step *step;
	void *context;
	size_t count;
	_Atomic size_t next;
};

void pd_crew_init(struct pd_crew *crew, size_t most_helpers)
{
	*crew = (struct pd_crew){ .most_helpers = PD_MIN(most_helpers, PD_MOST_HELPERS),
				  .lock = PTHREAD_MUTEX_INITIALIZER,
				  .has_queued = PTHREAD_COND_INITIALIZER,
				  .has_done = PTHREAD_COND_INITIALIZER };
}

void pd_crew_stop(struct pd_crew *crew)
{
	if (!crew->helper_count)
		return;
	pthread_mutex_lock(&crew->lock);
	crew->must_stop = true;
	pthread_cond_broadcast(&crew->has_queued);
	pthread_mutex_unlock(&crew->lock);
	while (crew->helper_count)
		pd_worker_stop(&crew->helpers[--crew->helper_count].thread);
}

/* The caller holds the lock. False if no task waits. */
static bool run_next(struct pd_crew *crew, size_t member)
{
	if (crew->taken == crew->queued)
		return false;
	struct pd_crew_task *task = &crew->tasks[crew->taken++ % PD_CREW_TASKS];

	pthread_mutex_unlock(&crew->lock);
	task->work(task->context, member);
	pthread_mutex_lock(&crew->lock);
	task->is_done = true;
	pthread_cond_signal(&crew->has_done);
	return true;
}

static void serve(void *argument)
{
	const struct pd_helper *helper = argument;
	struct pd_crew *crew = helper->crew;

	pthread_mutex_lock(&crew->lock);
	while (!crew->must_stop) {
		if (run_next(crew, 1 + (size_t)(helper - crew->helpers)))
			continue;
		crew->idle_helpers++;
		pthread_cond_wait(&crew->has_queued, &crew->lock);
		crew->idle_helpers--;
	}
	pthread_mutex_unlock(&crew->lock);
}

static void add_helper(struct pd_crew *crew)
{
	struct pd_helper *helper = &crew->helpers[crew->helper_count++];

	helper->crew = crew;
	pd_worker_start(&helper->thread, 2);
	if (helper->thread.is_running)
		pd_worker_submit(&helper->thread, serve, helper);
}

void pd_crew_queue(struct pd_crew *crew, pd_crew_work *work, void *context, bool is_worth_a_thread)
{
	pthread_mutex_lock(&crew->lock);
	crew->tasks[crew->queued++ % PD_CREW_TASKS] =
		(struct pd_crew_task){ .work = work, .context = context };
	bool lacks_helper = crew->queued - crew->taken > crew->idle_helpers;

	pthread_mutex_unlock(&crew->lock);
	pthread_cond_signal(&crew->has_queued);
	if (is_worth_a_thread && lacks_helper && crew->helper_count < crew->most_helpers)
		add_helper(crew);
}

void pd_crew_help(struct pd_crew *crew, size_t member)
{
	pthread_mutex_lock(&crew->lock);
	run_next(crew, member);
	pthread_mutex_unlock(&crew->lock);
}

void *pd_crew_retire(struct pd_crew *crew)
{
	pthread_mutex_lock(&crew->lock);
	const struct pd_crew_task *task = &crew->tasks[crew->retired++ % PD_CREW_TASKS];

	while (!task->is_done)
		if (!run_next(crew, PD_CREW_OWNER))
			pthread_cond_wait(&crew->has_done, &crew->lock);
	void *context = task->context;

	pthread_mutex_unlock(&crew->lock);
	return context;
}

static void take_steps(void *context, size_t member)
{
	struct loop *loop = context;

	for (size_t index; (index = loop->next++) < loop->count;)
		loop->step(loop->context, member, index);
}

/* A helper that wakes too late holds nobody up: the owner has taken its task by then. */
void pd_crew_for_each(struct pd_crew *crew, size_t count, pd_crew_step *step, void *context)
{
	struct loop loop = { .step = step, .context = context, .count = count };
	size_t shares = count ? PD_MIN(crew->most_helpers, count - 1) : 0;

	for (size_t i = 0; i < shares; i++)
		pd_crew_queue(crew, take_steps, &loop, true);
	take_steps(&loop, PD_CREW_OWNER);
	for (size_t i = 0; i < shares; i++)
		pd_crew_retire(crew);
}
