/*
 * Works through a list of inputs on several threads, and gives the results in the list's order.
 * Each input has a job of its own, so the same failure is reported with threads as without.
 *
 *   inputs:    0   1 | 2   3   4   5 | 6   7
 *              taken | their turns   | not started
 *                      ^ next: its batches, and then the input itself
 */
#pragma once

#include "convert/merge/input.h"

/* One input, from when a thread starts on it until the caller has it. */
struct pd_turn {
	size_t index;
	struct pd_merged_input *_Atomic input; /* the first step sets it, unless the job fails */
	struct pd_batch *batch;		       /* empty, for a step to fill */
};

struct pd_read_plan {
	struct pd_job *job;
	size_t count;
	unsigned threads; /* 0 to take each step in pd_read_ahead_next() */
	bool fills_batches;
	/* Takes the next step with an input. False if that was the last. */
	bool (*step)(void *context, struct pd_turn *turn);
	void *context;
};

/* Either a batch, or an input that has had its last step. */
struct pd_read_result {
	struct pd_batch *batch; /* give one back with pd_read_ahead_reuse() */
	size_t index;
	struct pd_merged_input *input; /* the caller's to close */
};

struct pd_read_ahead;

/* How many threads the machine and @options leave for reading so many inputs: none, or several. */
unsigned pd_count_readers(const struct pd_read_options *options, size_t inputs, struct pd_job *job);

struct pd_read_ahead *pd_read_ahead_start(struct pd_read_plan plan);
/* False at the end, or once the job has failed. */
bool pd_read_ahead_next(struct pd_read_ahead *ahead, struct pd_read_result *result);
void pd_read_ahead_reuse(struct pd_read_ahead *ahead, struct pd_batch *empty);
/* Ends its threads, and closes the inputs that were not taken. */
void pd_read_ahead_stop(struct pd_read_ahead *ahead);
