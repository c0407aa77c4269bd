#include "convert/merge/read_ahead.h"

#include <sys/resource.h>
#include <unistd.h>

/* Past this, the consumers are the limit. */
#define MAX_READERS 8
/* So that a thread need not wait for a slower one before it starts on another input. */
#define TURNS_PER_READER 4
/* How many batches may wait: of each input, and beyond those of all together. */
#define BATCHES_EACH 4
#define BATCHES_SHARED 128
/* What there must be for each reader, so that none fails for the sake of the others. */
#define MEMORY_PER_READER (UINT64_C(512) << 20)
#define FILES_PER_READER 32

struct turn {
	struct pd_turn shown;
	struct pd_batch *first, *last; /* that wait */
	size_t waiting;
	bool is_over;
};

struct pd_read_ahead {
	struct pd_read_plan plan;
	struct pd_worker readers[MAX_READERS];
	bool has_readers;

	pthread_mutex_t lock; /* for the rest */
	pthread_cond_t has_result, has_room;
	struct turn turns[MAX_READERS * TURNS_PER_READER];
	size_t started, taken; /* inputs */
	size_t waiting;	       /* batches */
	struct pd_batch *spare;
	bool must_stop;
};

unsigned pd_count_readers(const struct pd_read_options *options, size_t inputs, struct pd_job *job)
{
	u64 memory = pd_memory_allowed(job);
	/* --jobs also counts the consumers' thread, which by default has no CPU to itself. */
	const u64 limits[] = {
		options->jobs ? options->jobs - 1 : pd_count_cores(0),
		inputs,
		memory / (MEMORY_PER_READER + PD_MIN(options->memory_limit, UINT64_MAX / 2)),
		pd_resource_limit(RLIMIT_NOFILE) / FILES_PER_READER,
	};
	u64 readers = MAX_READERS;

	for (size_t i = 0; i < PD_COUNT(limits); i++)
		readers = PD_MIN(readers, limits[i]);
	return readers > 1 ? (unsigned)readers : 0;
}

/* From here on, the static functions are called with the lock held. */

static struct turn *turn_of(struct pd_read_ahead *ahead, size_t index)
{
	return &ahead->turns[index % PD_COUNT(ahead->turns)];
}

static struct turn *start_turn(struct pd_read_ahead *ahead)
{
	struct turn *turn = turn_of(ahead, ahead->started);

	*turn = (struct turn){ .shown.index = ahead->started++ };
	return turn;
}

static void add_spare(struct pd_read_ahead *ahead, struct pd_batch *batch)
{
	batch->next = ahead->spare;
	ahead->spare = batch;
}

static void add_waiting(struct pd_read_ahead *ahead, struct turn *turn, struct pd_batch *batch)
{
	batch->next = NULL;
	*(turn->waiting++ ? &turn->last->next : &turn->first) = batch;
	turn->last = batch;
	ahead->waiting++;
}

static struct pd_batch *take_waiting(struct pd_read_ahead *ahead, struct turn *turn)
{
	struct pd_batch *batch = turn->first;

	turn->first = batch->next;
	turn->waiting--;
	ahead->waiting--;
	return batch;
}

/* Lets go of the lock while the step runs. */
static void take_step(struct pd_read_ahead *ahead, struct turn *turn)
{
	const struct pd_read_plan *plan = &ahead->plan;
	struct pd_batch *batch = ahead->spare;

	if (batch)
		ahead->spare = batch->next;
	pthread_mutex_unlock(&ahead->lock);
	if (!batch && plan->fills_batches)
		batch = pd_batch_new(plan->job);
	turn->shown.batch = batch;
	bool has_more = (batch || !plan->fills_batches) && plan->step(plan->context, &turn->shown);

	pthread_mutex_lock(&ahead->lock);
	if (batch && batch->samples.count) {
		add_waiting(ahead, turn, batch);
	} else if (batch) {
		pd_batch_clear(batch);
		add_spare(ahead, batch);
	}
	turn->is_over = !has_more;
}

static bool is_too_far_ahead(const struct pd_read_ahead *ahead, const struct turn *turn)
{
	bool is_next = turn->shown.index == ahead->taken;

	return turn->waiting >= BATCHES_EACH && (is_next || ahead->waiting >= BATCHES_SHARED);
}

static void read_input(struct pd_read_ahead *ahead, struct turn *turn)
{
	while (!turn->is_over && !ahead->must_stop) {
		if (is_too_far_ahead(ahead, turn)) {
			pthread_cond_wait(&ahead->has_room, &ahead->lock);
			continue;
		}
		take_step(ahead, turn);
		if (turn->shown.index == ahead->taken)
			pthread_cond_signal(&ahead->has_result);
	}
}

/* A reader's thread. */
static void read_inputs(void *argument)
{
	struct pd_read_ahead *ahead = argument;

	pthread_mutex_lock(&ahead->lock);
	while (ahead->started < ahead->plan.count && !ahead->must_stop)
		if (ahead->started - ahead->taken < (size_t)ahead->plan.threads * TURNS_PER_READER)
			read_input(ahead, start_turn(ahead));
		else
			pthread_cond_wait(&ahead->has_room, &ahead->lock);
	pthread_mutex_unlock(&ahead->lock);
}

static struct turn *wait_for_result(struct pd_read_ahead *ahead)
{
	struct turn *turn = turn_of(ahead, ahead->taken);

	while (ahead->started == ahead->taken || (!turn->waiting && !turn->is_over))
		if (ahead->has_readers)
			pthread_cond_wait(&ahead->has_result, &ahead->lock);
		else
			take_step(ahead, ahead->started == ahead->taken ? start_turn(ahead) : turn);
	return turn;
}

struct pd_read_ahead *pd_read_ahead_start(struct pd_read_plan plan)
{
	struct pd_read_ahead *ahead = pd_new(struct pd_read_ahead, plan.job);

	if (!ahead)
		return NULL;
	*ahead = (struct pd_read_ahead){ .plan = plan,
					 .lock = PTHREAD_MUTEX_INITIALIZER,
					 .has_result = PTHREAD_COND_INITIALIZER,
					 .has_room = PTHREAD_COND_INITIALIZER };
	for (struct pd_worker *reader = ahead->readers; reader < ahead->readers + plan.threads;
	     reader++) {
		pd_worker_start(reader, 2);
		if (!reader->is_running)
			break;
		ahead->has_readers = true;
		pd_worker_submit(reader, read_inputs, ahead);
	}
	return ahead;
}

bool pd_read_ahead_next(struct pd_read_ahead *ahead, struct pd_read_result *result)
{
	if (pd_failed(ahead->plan.job) || ahead->taken == ahead->plan.count)
		return false;
	pthread_mutex_lock(&ahead->lock);
	struct turn *turn = wait_for_result(ahead);

	*result = (struct pd_read_result){ .index = turn->shown.index };
	if (turn->waiting) {
		result->batch = take_waiting(ahead, turn);
	} else {
		result->input = turn->shown.input;
		ahead->taken++;
	}
	pthread_mutex_unlock(&ahead->lock);
	pthread_cond_broadcast(&ahead->has_room);
	return result->batch || result->input;
}

void pd_read_ahead_reuse(struct pd_read_ahead *ahead, struct pd_batch *empty)
{
	pthread_mutex_lock(&ahead->lock);
	add_spare(ahead, empty);
	pthread_mutex_unlock(&ahead->lock);
}

/* A step can be long, as one that redacts is. A failure ends it early. */
static void interrupt_readers(struct pd_read_ahead *ahead)
{
	ahead->must_stop = true;
	for (size_t i = ahead->taken; i < ahead->started; i++) {
		struct pd_merged_input *input = turn_of(ahead, i)->shown.input;

		if (input)
			pd_set_failure(&input->job, PD_OUTPUT_CLOSED, "it is no longer wanted");
	}
	pthread_cond_broadcast(&ahead->has_room);
}

void pd_read_ahead_stop(struct pd_read_ahead *ahead)
{
	if (!ahead)
		return;
	pthread_mutex_lock(&ahead->lock);
	interrupt_readers(ahead);
	pthread_mutex_unlock(&ahead->lock);
	for (size_t i = 0; i < ahead->plan.threads; i++)
		pd_worker_stop(&ahead->readers[i]);
	for (size_t i = ahead->taken; i < ahead->started; i++) {
		struct turn *turn = turn_of(ahead, i);

		while (turn->waiting)
			pd_batch_free(take_waiting(ahead, turn));
		pd_merged_input_close(turn->shown.input);
	}
	for (struct pd_batch *batch; (batch = ahead->spare);) {
		ahead->spare = batch->next;
		pd_batch_free(batch);
	}
	pd_free(ahead);
}
