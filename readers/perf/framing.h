/* Cuts a run of bytes into records, inside compressed records too, and gets past damage. */
#pragma once

#include "readers/source.h"

#define PD_UNTIL_END_OF_INPUT UINT64_MAX

/* What compressed records hold: one zstd stream, whose records may straddle its chunks. */
struct pd_inner_stream {
	struct pd_decompressor *decompressor;
	struct pd_span chunk;
	u64 offset; /* of the chunk's record */
	struct pd_buffer bytes;
	size_t next;
	bool has_more; /* zstd takes being asked again and again for nothing as a fault */
	bool broken;
};

struct pd_framer {
	struct pd_source source;
	struct pd_input *input;
	u64 end;       /* the offset at which the records end */
	char part[48]; /* " of data.2" in a directory, for messages */
	bool finished;
	struct pd_inner_stream inner;
	struct pd_buffer joined; /* simpleperf's record that was split */
};

/* Takes over @input, also on failure, and reads on from its current offset. */
struct pd_framer *pd_framer_new(struct pd_input *input);
void pd_framer_free(struct pd_framer *framer);
