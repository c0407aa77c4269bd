/* Cuts a run of bytes into records, inside compressed records too. */
#pragma once

#include "readers/perf/compressed.h"
#include "readers/source.h"

#define PD_UNTIL_END_OF_INPUT UINT64_MAX

struct pd_framer {
	struct pd_source source; /* whose @next_few gives only samples */
	struct pd_input *input;
	u64 end; /* the offset at which the records end */
	struct {
		u64 offset, end;
	} sequel;      /* where more records lie, if its offset is not 0 */
	char part[48]; /* " of data.2" in a directory, for messages */
	bool finished;
	u64 last_time; /* of the latest record that had one, or 0 */
	struct pd_inner_stream inner;
	struct pd_buffer joined; /* the pieces so far of a split record or feature */
};

/* Takes over @input, also on failure, and reads on from its current offset. */
struct pd_framer *pd_framer_new(struct pd_input *input);
/* Likewise for @fd, which is the file called @name among several of one capture. */
struct pd_framer *pd_framer_open_part(int fd, const char *name, struct pd_capture *capture,
				      struct pd_progress progress);
void pd_framer_free(struct pd_framer *framer);

/* Peeks at @size bytes if the records hold them, without reading on for a size that is absurd. */
static inline const u8 *pd_framer_peek(struct pd_framer *framer, u64 size)
{
	struct pd_input *input = framer->input;

	if (size > framer->end - input->offset ||
	    (input->seekable && size > UINT16_MAX && !pd_input_holds(input, input->offset, size)))
		return NULL;
	struct pd_span bytes = pd_input_peek(input, size);

	return bytes.size >= size ? bytes.data : NULL;
}

/* How much of a header to take in. Each includes those before it. */
enum pd_header_parts {
	PD_HEADER_PLACES, /* only where the records are */
	PD_HEADER_FEATURES,
	PD_HEADER_ALL, /* the events too */
};

/* Reads a file-mode header into the capture, and points @framer at the records. */
bool pd_read_file_header(struct pd_framer *framer, enum pd_header_parts parts);
