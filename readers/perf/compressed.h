/* What compressed records hold: one zstd stream, whose records may straddle its chunks. */
#pragma once

#include "format/model/capture.h"

/* It starts zeroed but for @capture and @part. */
struct pd_inner_stream {
	struct pd_capture *capture;
	const char *part; /* " of data.2" in a directory, for messages */

	struct pd_decompressor *decompressor; /* NULL before the first chunk */
	struct pd_span chunk;
	u64 offset; /* of the chunk's record */
	struct pd_buffer bytes;
	size_t next;
	bool has_more; /* zstd takes being asked again and again for nothing as a fault */
	bool broken;

	struct pd_decompressor *trace_decompressor;
	struct pd_buffer trace; /* the body of its record, and then the trace */
};

/* The bytes of @record must last until pd_inner_next() is false. */
void pd_inner_start_chunk(struct pd_inner_stream *inner, const struct pd_record *record);
/* Chunks may have been lost to damage at @offset. */
void pd_inner_miss_chunks(struct pd_inner_stream *inner, u64 offset);
/* False if the chunks so far hold no further whole record. */
bool pd_inner_next(struct pd_inner_stream *inner, struct pd_record *record);
/* No more chunks will come. */
void pd_inner_finish(const struct pd_inner_stream *inner);
/* Frees what it holds, which readies it for another stream. */
void pd_inner_clear(struct pd_inner_stream *inner);

/*
 * 'simpleperf record -z' compresses the trace of each AUXTRACE record by itself. This makes such a
 * record what it would be without -z, and leaves others alone. False after a failure.
 */
bool pd_unpack_trace(struct pd_inner_stream *inner, struct pd_record *record);
