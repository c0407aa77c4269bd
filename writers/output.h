/*
 * Where a writer's bytes go. A file appears whole or not at all. After a failure further
 * writes are dropped, so a writer need only check the error now and then.
 */
#pragma once

#include "format/base/compress.h"
#include "format/base/deflater.h"
#include "format/layout/spool.h"
#include "writers/new_file.h"
#include "writers/write_behind.h"

/* The most that pd_output_room() can be asked for. */
#define PD_OUTPUT_ROOM 4096

struct pd_file_options {
	bool is_private;    /* for its owner alone, unless it replaces a file */
	bool replaces_none; /* the caller moves any earlier file aside before it commits */
};

struct pd_output {
	char *next, *limit; /* PD_OUTPUT_ROOM more bytes lie beyond the limit */
	char *buffer;
	struct pd_job *job;
	const char *name; /* for messages */
	int fd;
	bool owns_fd;
	struct pd_buffer *memory; /* if set, it takes the bytes instead */
	size_t memory_limit;	  /* if set, it drops what comes once it has this many */
	struct pd_new_file file;  /* without a path if the output is a stream */
	enum pd_compression compression;
	struct pd_compressor *zstd;
	struct pd_deflater *deflater;
	struct pd_write_behind *behind; /* for a large file that is not compressed */
	unsigned jobs;			/* the most threads for the whole job, or 0 */
	bool helpers_are_taken;
	u64 flushed; /* bytes so far, before compression */
};

/* @path may be NULL or "-" for standard output. */
struct pd_output *pd_output_open(const char *path, struct pd_job *job);
struct pd_output *pd_output_open_as(const char *path, struct pd_file_options options,
				    struct pd_job *job);
/* Call before anything is written. */
bool pd_output_compress(struct pd_output *output, enum pd_compression compression);
/* Writes out the rest, and puts the file in its place. */
bool pd_output_commit(struct pd_output *output);
/* Removes the file if it was not committed. */
void pd_output_close(struct pd_output *output);

/* Passes on all that is buffered. */
void pd_output_drain(struct pd_output *output);
/* Passes on enough to make room, and moves the rest to the start of the buffer. */
void pd_output_flush(struct pd_output *output);
void pd_output_write_long(struct pd_output *output, struct pd_span bytes);
bool pd_output_write_spool(struct pd_output *output, const struct pd_spool *spool);

/* How many bytes have been written, before compression. */
static inline u64 pd_output_offset(const struct pd_output *output)
{
	return output->flushed + (u64)(output->next - output->buffer);
}

/* Room for PD_OUTPUT_ROOM bytes. Set output->next to the end of those that you wrote. */
static inline char *pd_output_room(struct pd_output *output)
{
	if (output->next >= output->limit)
		pd_output_flush(output);
	return output->next;
}

/* The same, for a writer that keeps its place in a variable. */
static inline char *pd_output_room_at(struct pd_output *output, char *next)
{
	if (next < output->limit)
		return next;
	output->next = next;
	return pd_output_room(output);
}

/* It compares with no constant: knowing a bound, gcc would copy in a way that is slow to start. */
static inline void pd_output_write(struct pd_output *output, struct pd_span bytes)
{
	if (!bytes.size)
		return;
	char *room = pd_output_room(output);

	if (bytes.size <= (size_t)(output->limit - room))
		output->next = mempcpy(room, bytes.data, bytes.size);
	else
		pd_output_write_long(output, bytes);
}

static inline void pd_output_text(struct pd_output *output, const char *text)
{
	pd_output_write(output, pd_span_of(text));
}

static inline void pd_output_char(struct pd_output *output, char character)
{
	*pd_output_room(output) = character;
	output->next++;
}
