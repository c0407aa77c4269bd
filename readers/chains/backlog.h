/* Bytes that are added at the end and read anywhere. All but the newest go to a scratch file. */
#pragma once

#include "format/base/memory.h"

/* It starts zeroed. */
struct pd_backlog {
	struct pd_buffer newest;
	u64 file_size;
	int fd; /* open if @file_size is not 0 */
};

static inline u64 pd_backlog_size(const struct pd_backlog *backlog)
{
	return backlog->file_size + backlog->newest.count;
}

bool pd_backlog_append(struct pd_backlog *backlog, struct pd_span bytes, struct pd_job *job);
/* These take bytes that were appended in one piece. */
bool pd_backlog_read(const struct pd_backlog *backlog, u64 at, void *bytes, size_t size,
		     struct pd_job *job);
bool pd_backlog_overwrite(struct pd_backlog *backlog, u64 at, struct pd_span bytes,
			  struct pd_job *job);
/* Leaves it empty, and fit to be used again. */
void pd_backlog_free(struct pd_backlog *backlog);
