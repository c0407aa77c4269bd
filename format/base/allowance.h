/*
 * A few compressed bytes can describe millions of threads, maps or stacks, though those of a real
 * capture never compress so well. So the memory that a job keeps until its end is limited by the
 * size of its input. Hash tables and arenas count theirs; whatever else grows says so here.
 */
#pragma once

#include "format/base/job.h"

/* Each capture of a job starts afresh. @requested is --memory-limit, or 0. */
void pd_allowance_start(struct pd_job *job, size_t requested);
/* Counts bytes of input as they are stored. A job that has counted none has no limit. */
void pd_allow_for_input(struct pd_job *job, u64 size);
/* The names, lines and unwind rules in a file of this host are no burden of the input's. */
void pd_allow_for_symbols(struct pd_job *job, u64 file_size);
/* Counts memory that the job keeps. False, and a failure, past the limit. */
bool pd_spend(struct pd_job *job, u64 size);
/* Likewise for one thing that is held only for a while, and so does not add up. */
bool pd_may_hold(struct pd_job *job, u64 size);
