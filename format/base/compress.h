/* Writes zstd. deflater.h writes gzip. */
#pragma once

#include "format/base/job.h"

enum pd_flush {
	PD_FLUSH_NOTHING,
	PD_FLUSH_BLOCK, /* all input so far can be read back */
	PD_FLUSH_END,	/* and the frame ends */
};

struct pd_compressor;

struct pd_compressor *pd_compressor_new(int level, struct pd_job *job);
void pd_compressor_free(struct pd_compressor *compressor);
/*
 * For one long frame, before its first byte: has libzstd's threads compress it, with the same bytes
 * from any number. It needs one, so with no @helpers the caller waits while that one works.
 */
void pd_compressor_use_threads(struct pd_compressor *compressor, size_t helpers);
/* The bytes that are ready, which last until the next call. */
struct pd_span pd_compress(struct pd_compressor *compressor, struct pd_span input,
			   enum pd_flush flush);
