/*
 * Errors are values. A function that fails describes the cause in the job's pd_job and returns
 * false or NULL. The first failure stays, so where NULL also means "none", pd_failed() tells the
 * two apart, and a loop may check once per turn.
 */
#pragma once

#include "format/base/types.h"

#include <stdatomic.h>

enum pd_failure {
	PD_NO_FAILURE,
	PD_BAD_USAGE,
	PD_BAD_INPUT,
	PD_SYSTEM_FAILURE,
	PD_NO_MEMORY,
	PD_OUTPUT_CLOSED, /* the reader of our pipe has had enough */
};

struct pd_job {
	_Atomic enum pd_failure failure; /* either thread may fail... */
	char message[1024];		 /* ...so read this once both are done */
	/* See allowance.h. It is here because every allocation is given the error. */
	struct {
		size_t requested;
		_Atomic size_t input_size, spent;
	} allowance;
};

static inline bool pd_failed(const struct pd_job *job)
{
	return atomic_load_explicit(&job->failure, memory_order_relaxed) != PD_NO_FAILURE;
}

void pd_set_failure(struct pd_job *job, enum pd_failure failure, const char *format, ...)
	PD_PRINTF(3);
/* Ends the message with the text for errno. */
void pd_set_failure_errno(struct pd_job *job, const char *format, ...) PD_PRINTF(2);

/* These are false, for `return pd_fail(...)`. */
#define pd_fail(...) (pd_set_failure(__VA_ARGS__), pd_false())
#define pd_fail_errno(...) (pd_set_failure_errno(__VA_ARGS__), pd_false())
#define pd_no_memory(job) pd_fail(job, PD_NO_MEMORY, "out of memory")

static inline bool pd_false(void)
{
	return false;
}
