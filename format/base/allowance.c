#include "format/base/allowance.h"

#define MEBIBYTES_FOR_ANY_INPUT 64
#define TIMES_THE_INPUT 100
#define TIMES_A_SYMBOL_FILE 10 /* which may be compressed, and mangled */

static size_t add(_Atomic size_t *total, u64 size)
{
	size_t amount = (size_t)PD_MIN(size, SIZE_MAX - *total);

	return atomic_fetch_add(total, amount) + amount;
}

void pd_allowance_start(struct pd_job *job, size_t requested)
{
	job->allowance.requested = requested;
	job->allowance.spent = 0;
}

void pd_allow_for_input(struct pd_job *job, u64 size)
{
	add(&job->allowance.input_size, size);
}

void pd_allow_for_symbols(struct pd_job *job, u64 file_size)
{
	if (job->allowance.input_size)
		pd_allow_for_input(job, file_size / (TIMES_THE_INPUT / TIMES_A_SYMBOL_FILE));
}

bool pd_spend(struct pd_job *job, u64 size)
{
	return pd_may_hold(job, add(&job->allowance.spent, size));
}

bool pd_may_hold(struct pd_job *job, u64 size)
{
	size_t at_least = PD_MAX(job->allowance.requested, (size_t)MEBIBYTES_FOR_ANY_INPUT << 20);
	size_t input_size = job->allowance.input_size;

	return size <= at_least || !input_size ||
	       (size - at_least) / TIMES_THE_INPUT < input_size ||
	       pd_fail(job, PD_BAD_INPUT,
		       "the input needs more memory than the limit for its size (%zu MiB, and %d "
		       "times that size); if you trust it, pass a larger --memory-limit",
		       at_least >> 20, TIMES_THE_INPUT);
}
