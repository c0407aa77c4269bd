/* zstd inside a format, such as Parquet's pages. Whole outputs use chunk_compressor.h. */
#pragma once

#include "format/base/job.h"

enum pd_flush {
	PD_FLUSH_BLOCK, /* all input so far can be read back */
	PD_FLUSH_END,	/* and the frame ends */
};

struct pd_compressor;

struct pd_compressor *pd_compressor_new(int level, struct pd_job *job);
void pd_compressor_free(struct pd_compressor *compressor);
/* The result lasts until the next call. */
struct pd_span pd_compress(struct pd_compressor *compressor, struct pd_span input,
			   enum pd_flush flush);
