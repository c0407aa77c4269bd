/* Bytes or records that wait their turn. The newest are in memory, and the rest in a file. */
#pragma once

#include "format/layout/record.h"

#define PD_SPOOL_CHUNK 131072

/* It starts zeroed but for @job. Its file is then a scratch one, made when it is needed. */
struct pd_spool {
	struct pd_job *job;
	struct pd_buffer pending;
	u64 flushed;
	int fd;
	bool has_scratch;
	/* To use someone's file instead, set @fd and these before the first flush. */
	const char *host_name;
	u64 start;
};

/* Leaves it empty, and fit to be used again. */
void pd_spool_close(struct pd_spool *spool);

static inline u64 pd_spool_size(const struct pd_spool *spool)
{
	return spool->flushed + spool->pending.count;
}

/* Moves what is in memory to the file, and then @more, which may be empty. */
bool pd_spool_flush(struct pd_spool *spool, struct pd_span more);

/* Appends @size bytes and returns them, for the caller to fill. */
static inline u8 *pd_spool_extend(struct pd_spool *spool, size_t size)
{
	if (spool->pending.count >= PD_SPOOL_CHUNK && !pd_spool_flush(spool, pd_span_of("")))
		return NULL;
	return pd_buffer_extend(&spool->pending, size, spool->job);
}

bool pd_spool_append(struct pd_spool *spool, const void *bytes, size_t size);
bool pd_spool_read(const struct pd_spool *spool, u64 offset, void *bytes, size_t size);
/* For bytes that were appended in one piece. */
bool pd_spool_overwrite(struct pd_spool *spool, u64 offset, const void *bytes, size_t size);
/* In a host: puts @head at the start of the file, and moves the spool's bytes to follow it. */
bool pd_spool_prepend(struct pd_spool *spool, struct pd_span head);

/* A window for reading a spool from its start. It starts zeroed, and its owner frees @bytes. */
struct pd_spool_reader {
	struct pd_buffer bytes;
	size_t next;
	u64 end; /* of the window, in the spool */
};

/* The next @size bytes, until the next call. NULL at the end, or after a failure. */
const u8 *pd_spool_peek(const struct pd_spool *spool, struct pd_spool_reader *reader, size_t size);

/* Only this process can read a record back. Its bytes then last until the next call. */
bool pd_spool_put_record(struct pd_spool *spool, const struct pd_record *record);
bool pd_spool_next_record(const struct pd_spool *spool, struct pd_spool_reader *reader,
			  struct pd_record *record);
