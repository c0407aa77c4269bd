/*
 * A job is one command, or one handle of the library. It owns what all of its captures share: the
 * first failure, the memory budget, the names, the notes about the job as a whole, and the second
 * thread. Each of several inputs is a job within that one, so that it can fail alone.
 *
 * Errors are values. A function that fails describes the cause in the job and returns false or
 * NULL. The first failure stays, so where NULL also means "none", pd_failed() tells the two apart,
 * and a loop may check once per turn.
 */
#pragma once

#include "format/base/names.h"
#include "format/base/read_files.h"
#include "format/base/worker.h"

#include <stdatomic.h>
#include <stdio.h>

#define PD_NO_OFFSET UINT64_MAX

enum pd_failure {
	PD_NO_FAILURE,
	PD_BAD_USAGE,
	PD_BAD_INPUT,
	PD_SYSTEM_FAILURE,
	PD_NO_MEMORY,
	PD_OUTPUT_CLOSED, /* the reader of our pipe has had enough */
};

/* Something that the user should hear about. It never names the input, which may be renamed. */
struct pd_note {
	const struct pd_name *text;
	u64 offset; /* or PD_NO_OFFSET */
	bool is_damage;
};

struct pd_notes {
	struct pd_note *items;
	size_t count, capacity;
	bool has_damage;
};

/* It starts zeroed, and outlives all that was allocated for it. */
struct pd_job {
	struct pd_job *parent;		 /* or NULL; see pd_whole_job() */
	_Atomic enum pd_failure failure; /* any thread may set it, once @message is whole */
	char message[1024];
	pthread_mutex_t failing;
	struct pd_notes notes;
	struct pd_notes private_notes; /* for the user, and never for an output */
	struct pd_worker worker;

	/* A job with a parent uses the parent's, which any thread may. */
	struct pd_budget budget;
	struct pd_names names;
	struct pd_read_files read_files;
};

void pd_job_free(struct pd_job *job);
/* For a job that has ended: makes its failure its parent's. False if it has one. */
bool pd_hand_in_failure(const struct pd_job *job);

static inline struct pd_job *pd_whole_job(struct pd_job *job)
{
	return job->parent ? job->parent : job;
}

static inline bool pd_failed(const struct pd_job *job)
{
	return atomic_load_explicit(&job->failure, memory_order_relaxed) != PD_NO_FAILURE;
}

/* NULL unless it has failed. Other threads may still be at work. */
static inline const char *pd_failure_message(const struct pd_job *job)
{
	return job->failure ? job->message : NULL;
}

void pd_set_failure(struct pd_job *job, enum pd_failure failure, const char *format, ...)
	PD_PRINTF(3);
/* For right after a call that failed: ends the message with the text for errno. */
void pd_set_failure_errno(struct pd_job *job, const char *format, ...) PD_PRINTF(2);

/* These are false, for `return pd_fail(...)`. */
#define pd_fail(...) (pd_set_failure(__VA_ARGS__), pd_false())
#define pd_fail_errno(...) (pd_set_failure_errno(__VA_ARGS__), pd_false())
#define pd_no_memory(job) pd_fail(job, PD_NO_MEMORY, "out of memory")

static inline bool pd_false(void)
{
	return false;
}

/*
 * Each distinct text is kept once, and none once the job has failed. Damage makes the result
 * incomplete, and the exit status 3.
 */
void pd_warn(struct pd_job *job, struct pd_notes *notes, const char *format, ...) PD_PRINTF(3);
void pd_note_damage(struct pd_job *job, struct pd_notes *notes, u64 offset, const char *format, ...)
	PD_PRINTF(4);

/*
 * Until it is called again, the notes that this thread adds to @from go to @to instead. Merging
 * them afterwards gives an order that does not depend on how threads interleave.
 */
void pd_divert_notes(const struct pd_notes *from, struct pd_notes *to);
void pd_merge_notes(struct pd_job *job, struct pd_notes *into, const struct pd_notes *notes);

/* Declares @text, and fills it from the arguments after @format, cutting what does not fit. */
#define PD_FORMAT_ARGUMENTS(text, format)                                                          \
	char text[900];                                                                            \
	va_list arguments;                                                                         \
	va_start(arguments, format);                                                               \
	vsnprintf(text, sizeof(text), format, arguments);                                          \
	va_end(arguments)
