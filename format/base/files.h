/* Whole reads and writes on descriptors, and scratch files. */
#pragma once

#include "format/base/job.h"

#include <sys/stat.h>

/* Whether @path, which may be NULL, stands for standard input or output. */
static inline bool pd_is_standard_stream(const char *path)
{
	return !path || !strcmp(path, "-");
}

static inline bool pd_is_same_file(const struct stat *first, const struct stat *second)
{
	return first->st_dev == second->st_dev && first->st_ino == second->st_ino;
}

/* Closes *@fd if it is open, and marks it closed. */
void pd_close(int *fd);
#define PD_AUTO_CLOSE PD_SCOPED(pd_close)

/* Whether to retry a failed read or write. For a non-blocking @fd it first waits for @event. */
bool pd_may_retry(int fd, short event);
/* After @path did not open: fails the job, but only if memory or descriptors ran out. */
void pd_fail_if_exhausted(const char *path, struct pd_job *job);

/* These return false with errno set. */
bool pd_write_all(int fd, struct pd_span bytes);
bool pd_read_all_at(int fd, void *bytes, size_t size, u64 offset);

/* A file in $TMPDIR that has no name, and so vanishes when closed. -1 on failure. */
int pd_open_scratch(struct pd_job *job);
/* For right after a failed @action, such as "read", on such a file. Always false. */
bool pd_scratch_failed(const char *action, struct pd_job *job);

/* A nameless file in memory that holds @bytes, to be read from its start; -1 on failure. */
int pd_open_memory(struct pd_span bytes, struct pd_job *job);

/*
 * Opens a path that came from a capture, if it is a regular file: never a FIFO or a device.
 * Otherwise returns -1, which is a failure only if memory or descriptors ran out.
 */
int pd_open_regular(const char *path, struct pd_job *job);
