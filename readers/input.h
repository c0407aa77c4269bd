/* The bytes of one input file or stream, decompressed if the whole of it is compressed. */
#pragma once

#include "format/model/capture.h"

/* Told now and then how much of the input has been read. @total is 0 for a stream. */
struct pd_progress {
	void (*update)(void *context, u64 done, u64 total);
	void *context;
};

struct pd_input {
	struct pd_capture *capture;
	struct pd_progress progress;
	int fd;
	bool seekable; /* by offsets of the decompressed bytes */
	bool ended;
	bool can_be_split;		     /* at a second capture that is met now */
	u64 size;			     /* of the file behind @fd, or 0 for a stream */
	u64 position;			     /* of @fd */
	u64 date;			     /* in nanoseconds since 1970, or 0 for a stream */
	u64 progress_before, progress_after; /* bytes in the capture's other files */

	struct pd_buffer window;
	size_t next; /* in the window */
	u64 offset;  /* of that byte */

	enum pd_compression compression;
	struct pd_decompressor *decompressor;
	struct pd_buffer packed;
	struct pd_span unpacked_yet;
};

/* Takes over @fd, also on failure. */
struct pd_input *pd_input_open(int fd, struct pd_capture *capture, struct pd_progress progress);
void pd_input_close(struct pd_input *input);

void pd_input_fill(struct pd_input *input, u64 wanted);

/*
 * At least @wanted bytes from the current offset, or all that are left, without consuming them.
 * They last until the next peek. Memory grows only as bytes really arrive.
 */
static inline struct pd_span pd_input_peek(struct pd_input *input, u64 wanted)
{
	if (input->window.count - input->next < wanted)
		pd_input_fill(input, wanted);
	return (struct pd_span){ input->window.items + input->next,
				 input->window.count - input->next };
}

/* Consumes bytes that were peeked. */
static inline void pd_input_skip(struct pd_input *input, size_t size)
{
	input->next += size;
	input->offset += size;
}

/* Another capture starts at the current offset. That is damage, unless it will be read too. */
void pd_note_second_capture(struct pd_input *input);

/* Copies a stream, of which nothing has been consumed, to a scratch file. */
bool pd_input_make_seekable(struct pd_input *input);
bool pd_input_seek(struct pd_input *input, u64 offset);

static inline bool pd_input_holds(const struct pd_input *input, u64 offset, u64 size)
{
	return offset <= input->size && size <= input->size - offset;
}

/* Replaces @bytes by a part that a seekable input holds. */
bool pd_input_read_at(struct pd_input *input, u64 offset, u64 size, struct pd_buffer *bytes);
