#include "format/base/compress.h"

#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

#define GZIP_MEMORY_LEVEL 8
#define STEP_SIZE 65536

struct pd_compressor {
	ZSTD_CCtx *zstd; /* NULL for gzip */
	z_stream gzip;
	struct pd_buffer ready;
	struct pd_job *job;
};

struct pd_compressor *pd_compressor_new(enum pd_compression compression, int level,
					struct pd_job *job)
{
	struct pd_compressor *compressor = pd_new(struct pd_compressor, job);

	if (!compressor)
		return NULL;
	compressor->job = job;
	if (compression == PD_ZSTD && (compressor->zstd = ZSTD_createCCtx())) {
		ZSTD_CCtx_setParameter(compressor->zstd, ZSTD_c_compressionLevel, level);
		ZSTD_CCtx_setParameter(compressor->zstd, ZSTD_c_checksumFlag, 1);
		return compressor;
	}
	if (compression == PD_GZIP &&
	    deflateInit2(&compressor->gzip, level ? level : Z_DEFAULT_COMPRESSION, Z_DEFLATED,
			 PD_GZIP_WINDOW_BITS, GZIP_MEMORY_LEVEL, Z_DEFAULT_STRATEGY) == Z_OK)
		return compressor;
	pd_free(compressor);
	pd_no_memory(job);
	return NULL;
}

void pd_compressor_free(struct pd_compressor *compressor)
{
	if (!compressor)
		return;
	if (compressor->zstd)
		ZSTD_freeCCtx(compressor->zstd);
	else
		deflateEnd(&compressor->gzip);
	pd_buffer_free(&compressor->ready);
	pd_free(compressor);
}

/* These return whether there is more to do. */
static bool step_zstd(struct pd_compressor *compressor, ZSTD_inBuffer *in, ZSTD_outBuffer *out,
		      enum pd_flush flush)
{
	static const ZSTD_EndDirective directives[] = { ZSTD_e_continue, ZSTD_e_flush, ZSTD_e_end };
	size_t unflushed = ZSTD_compressStream2(compressor->zstd, out, in, directives[flush]);

	if (ZSTD_isError(unflushed)) /* nothing else can go wrong with a sound call */
		return pd_no_memory(compressor->job);
	return in->pos < in->size || (flush && unflushed);
}

static bool step_gzip(struct pd_compressor *compressor, ZSTD_inBuffer *in, ZSTD_outBuffer *out,
		      enum pd_flush flush)
{
	static const int directives[] = { Z_NO_FLUSH, Z_SYNC_FLUSH, Z_FINISH };
	z_stream *gzip = &compressor->gzip;

	gzip->next_in = (const u8 *)in->src + in->pos;
	gzip->avail_in = (uInt)(in->size - in->pos);
	gzip->next_out = out->dst;
	gzip->avail_out = (uInt)out->size;
	deflate(gzip, directives[flush]);
	in->pos = in->size - gzip->avail_in;
	out->pos = out->size - gzip->avail_out;
	return !gzip->avail_out;
}

struct pd_span pd_compress(struct pd_compressor *compressor, struct pd_span input,
			   enum pd_flush flush)
{
	ZSTD_inBuffer in = { input.data, input.size, 0 };

	compressor->ready.count = 0;
	for (bool more = true; more;) {
		ZSTD_outBuffer out = { pd_buffer_extend(&compressor->ready, STEP_SIZE,
							compressor->job),
				       STEP_SIZE, 0 };

		if (!out.dst)
			break;
		more = (compressor->zstd ? step_zstd : step_gzip)(compressor, &in, &out, flush);
		compressor->ready.count -= STEP_SIZE - out.pos;
	}
	return pd_buffer_span(&compressor->ready);
}
