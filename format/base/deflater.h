/*
 * Writes gzip, or bare deflate, on several cores. The stream is cut into chunks of a fixed size
 * that refer to no other, so the bytes do not depend on the number of threads.
 */
#pragma once

#include "format/base/decompress.h"

/* A last block that is empty. Pieces of PD_DEFLATE make a stream in any order, with this after. */
#define PD_DEFLATE_END ((struct pd_span){ (const u8 *)"\3", 2 })

struct pd_deflated {
	u64 size, packed_size;
	u32 crc;
};

/* Takes the compressed bytes, in order, on the thread that writes. */
typedef void pd_byte_sink(void *context, struct pd_span bytes);

struct pd_deflater;

/* @compression is PD_GZIP or PD_DEFLATE. Failures are left in the job. */
struct pd_deflater *pd_deflater_new(enum pd_compression compression, size_t most_helpers,
				    pd_byte_sink *sink, void *context, struct pd_job *job);
void pd_deflater_free(struct pd_deflater *deflater);
void pd_deflater_write(struct pd_deflater *deflater, struct pd_span bytes);
/* Ends the stream or piece, and returns once the sink has all of it. Another may follow. */
struct pd_deflated pd_deflater_end(struct pd_deflater *deflater);

/* Makes @piece describe itself followed by @next. */
void pd_deflated_extend(struct pd_deflated *piece, struct pd_deflated next);
