#include "format/base/compress.h"

#include <zstd.h>

#define STEP_SIZE 65536

struct pd_compressor {
	ZSTD_CCtx *zstd;
	struct pd_buffer ready;
	struct pd_job *job;
};

struct pd_compressor *pd_compressor_new(int level, struct pd_job *job)
{
	struct pd_compressor *compressor = pd_new(struct pd_compressor, job);

	if (!compressor)
		return NULL;
	*compressor = (struct pd_compressor){ .zstd = ZSTD_createCCtx(), .job = job };
	if (!compressor->zstd) {
		pd_free(compressor);
		pd_no_memory(job);
		return NULL;
	}
	ZSTD_CCtx_setParameter(compressor->zstd, ZSTD_c_compressionLevel, level);
	ZSTD_CCtx_setParameter(compressor->zstd, ZSTD_c_checksumFlag, 1);
	return compressor;
}

void pd_compressor_free(struct pd_compressor *compressor)
{
	if (!compressor)
		return;
	ZSTD_freeCCtx(compressor->zstd);
	pd_buffer_free(&compressor->ready);
	pd_free(compressor);
}

struct pd_span pd_compress(struct pd_compressor *compressor, struct pd_span input,
			   enum pd_flush flush)
{
	ZSTD_inBuffer in = { input.data, input.size, 0 };
	size_t unflushed;

	compressor->ready.count = 0;
	do {
		ZSTD_outBuffer out = { pd_buffer_extend(&compressor->ready, STEP_SIZE,
							compressor->job),
				       STEP_SIZE, 0 };

		if (!out.dst)
			break;
		unflushed = ZSTD_compressStream2(compressor->zstd, &out, &in,
						 flush == PD_FLUSH_END ? ZSTD_e_end : ZSTD_e_flush);
		compressor->ready.count -= STEP_SIZE - out.pos;
		if (ZSTD_isError(unflushed)) { /* nothing else can go wrong with a sound call */
			pd_no_memory(compressor->job);
			break;
		}
	} while (unflushed || in.pos < in.size);
	return pd_buffer_span(&compressor->ready);
}
