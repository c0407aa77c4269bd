/* Bytes that wait in a file until what must precede them is known. */
#pragma once

#include "writers/output.h"

#define PD_SPOOL_CHUNK 131072

struct pd_spool {
	struct pd_job *job;
	const struct pd_output *host; /* whose file it is in, or NULL for a scratch file */
	int fd;			      /* -1 until it is needed */
	u64 start;		      /* where in the file; it may be set until the first flush */
	u64 flushed;
	struct pd_buffer pending;
};

/* @host must be a file that will be renamed, and that nothing has been written to. */
static inline struct pd_spool pd_spool_in(const struct pd_output *host, struct pd_job *job)
{
	return (struct pd_spool){ job, host, .fd = host ? host->fd : -1 };
}

void pd_spool_close(struct pd_spool *spool);

static inline u64 pd_spool_size(const struct pd_spool *spool)
{
	return spool->flushed + spool->pending.count;
}

bool pd_spool_flush(struct pd_spool *spool);

/* Appends @size bytes and returns them, for the caller to fill. */
static inline u8 *pd_spool_extend(struct pd_spool *spool, size_t size)
{
	if (spool->pending.count >= PD_SPOOL_CHUNK && !pd_spool_flush(spool))
		return NULL;
	return pd_buffer_extend(&spool->pending, size, spool->job);
}

bool pd_spool_append(struct pd_spool *spool, struct pd_span bytes);
/* Appends @size of its bytes, from @offset, to @bytes. */
bool pd_spool_read(struct pd_spool *spool, u64 offset, size_t size, struct pd_buffer *bytes);
/* Makes @head and then the spool's bytes the content of @output, its host if it has one. */
bool pd_spool_deliver(struct pd_spool *spool, struct pd_span head, struct pd_output *output);
