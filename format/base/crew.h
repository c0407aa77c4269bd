/*
 * Threads that run tasks in any order, for an owner who takes the results in order. Helpers start
 * only as they are needed, and the owner runs tasks rather than wait, so none need start at all.
 */
#pragma once

#include "format/base/worker.h"

#define PD_MOST_HELPERS 15
/* The number of a member picks the state that is its own. Helpers count from 1. */
#define PD_CREW_OWNER 0
#define PD_CREW_TASKS 32

typedef void pd_crew_work(void *context, size_t member);
typedef void pd_crew_step(void *context, size_t member, size_t index);

/* It must not move. One that is only zeroed can be stopped, and no more. */
struct pd_crew {
	size_t most_helpers, helper_count; /* for the one thread that queues */
	struct pd_helper {
		struct pd_crew *crew;
		struct pd_worker thread;
	} helpers[PD_MOST_HELPERS];

	pthread_mutex_t lock; /* for what follows */
	pthread_cond_t has_queued, has_done;
	u64 queued, taken, retired; /* the one thread that changes the first or last may read it */
	size_t idle_helpers;
	bool must_stop;
	struct pd_crew_task {
		pd_crew_work *work;
		void *context;
		bool is_done;
	} tasks[PD_CREW_TASKS];
};

/* It takes at most PD_MOST_HELPERS. */
void pd_crew_init(struct pd_crew *crew, size_t most_helpers);
/* Returns once no helper is at work. Tasks that none has begun are dropped. */
void pd_crew_stop(struct pd_crew *crew);

/* At most PD_CREW_TASKS may wait to be retired. The owner need not be the one who queues. */
void pd_crew_queue(struct pd_crew *crew, pd_crew_work *work, void *context, bool is_worth_a_thread);
/* Runs the next task as @member, if one waits. */
void pd_crew_help(struct pd_crew *crew, size_t member);
/* For the owner: gives the context of the oldest task, once that is done. */
void *pd_crew_retire(struct pd_crew *crew);

/* For an owner with no other tasks: calls @step for each index below @count, and waits for all. */
void pd_crew_for_each(struct pd_crew *crew, size_t count, pd_crew_step *step, void *context);
