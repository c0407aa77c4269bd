/* Streaming compression, the same for gzip and zstd. */
#pragma once

#include "format/base/decompress.h"

enum pd_flush {
	PD_FLUSH_NOTHING,
	PD_FLUSH_BLOCK, /* all input so far can be read back */
	PD_FLUSH_END,
};

struct pd_compressor;

/* @level 0 is the library's usual one. */
struct pd_compressor *pd_compressor_new(enum pd_compression compression, int level,
					struct pd_job *job);
void pd_compressor_free(struct pd_compressor *compressor);
/* The bytes that are ready, which last until the next call. */
struct pd_span pd_compress(struct pd_compressor *compressor, struct pd_span input,
			   enum pd_flush flush);
