/*
 * Compresses a stream on several cores. It is cut into chunks of a fixed size that refer to no
 * other, so the bytes do not depend on the number of threads. gzip's chunks make one member, and
 * each of zstd's is a frame.
 */
#pragma once

#include "format/base/decompress.h"

/* A last block that is empty. Pieces of PD_DEFLATE make a stream in any order, with this after. */
#define PD_DEFLATE_END ((struct pd_span){ (const u8 *)"\3", 2 })

struct pd_piece {
	u64 size, packed_size;
	u32 crc; /* but for zstd */
};

/* Takes the compressed bytes, in order, on the thread that writes. */
typedef void pd_byte_sink(void *context, struct pd_span bytes);

struct pd_chunk_compressor;

/* @jobs is the most threads for the whole job, or 0. Failures are left in the job. */
struct pd_chunk_compressor *pd_chunk_compressor_new(enum pd_compression compression, unsigned jobs,
						    pd_byte_sink *sink, void *context,
						    struct pd_job *job);
void pd_chunk_compressor_free(struct pd_chunk_compressor *compressor);
void pd_chunk_compressor_write(struct pd_chunk_compressor *compressor, struct pd_span bytes);
/* Ends the stream or piece, and returns once the sink has all of it. Another may follow. */
struct pd_piece pd_chunk_compressor_end(struct pd_chunk_compressor *compressor);

/* Makes @piece describe itself followed by @next. */
void pd_piece_extend(struct pd_piece *piece, struct pd_piece next);
