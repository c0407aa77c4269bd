/* Cuts a run of bytes into records, inside compressed records too, and gets past damage. */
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
	struct pd_inner_stream inner;
	struct pd_buffer joined; /* the pieces so far of a split record or feature */
};

/* Takes over @input, also on failure, and reads on from its current offset. */
struct pd_framer *pd_framer_new(struct pd_input *input);
void pd_framer_free(struct pd_framer *framer);

/* Reads a file-mode header into the capture, and points @framer at the records. */
bool pd_read_file_header(struct pd_framer *framer);
