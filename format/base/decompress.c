#include "format/base/decompress.h"

#include "format/base/cursor.h"

#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>
#ifdef PD_HAVE_LZMA
#include <lzma.h>
#endif

#define GZIP_WINDOW_BITS (15 + 16) /* zlib's largest window, with a gzip header */
#define XZ_MEMORY_LIMIT (128 << 20)

/* No single stream passes this, as zstd needs 4 bytes for a block of 128 KiB. Nested ones can. */
#define LARGEST_RATIO 32768
#define SIZE_AT_ANY_RATIO (64 << 20)

struct pd_decompressor {
	enum pd_compression compression;
	ZSTD_DCtx *zstd;
	z_stream gzip;
#ifdef PD_HAVE_LZMA
	lzma_stream xz;
#endif
	const char *fault;
	bool finished, is_in_padding;
	u64 bytes_out;
	const u64 *whole_input;
	struct pd_job *job;
};

enum pd_compression pd_compression_of(struct pd_span first_bytes)
{
	if (pd_span_starts_with(first_bytes, "\x1f\x8b"))
		return PD_GZIP;
	if (first_bytes.size < sizeof(u32))
		return PD_UNCOMPRESSED;
	u32 magic = pd_load_u32(first_bytes.data, PD_LITTLE);

	return magic == ZSTD_MAGICNUMBER ||
			       (magic & ZSTD_MAGIC_SKIPPABLE_MASK) == ZSTD_MAGIC_SKIPPABLE_START
		       ? PD_ZSTD
		       : PD_UNCOMPRESSED;
}

enum pd_compression pd_compression_of_elf(struct pd_span first_bytes)
{
	return pd_span_starts_with(first_bytes, "\3757zXZ") ? PD_XZ
							    : pd_compression_of(first_bytes);
}

const char *pd_compression_name(enum pd_compression compression)
{
	static const char *const names[] = { "none", "gzip", "zstd", "xz" };

	return names[compression];
}

#ifndef PD_HAVE_LZMA

static bool start_xz(struct pd_decompressor *decompressor)
{
	decompressor->fault = "xz needs a pdconv built with liblzma-dev";
	return true;
}

static void step_xz(struct pd_decompressor *decompressor, ZSTD_inBuffer *in, ZSTD_outBuffer *out)
{
}

static void end_xz(struct pd_decompressor *decompressor)
{
}

#else

static bool start_xz(struct pd_decompressor *decompressor)
{
	return lzma_stream_decoder(&decompressor->xz, XZ_MEMORY_LIMIT, 0) == LZMA_OK;
}

static void step_xz(struct pd_decompressor *decompressor, ZSTD_inBuffer *in, ZSTD_outBuffer *out)
{
	lzma_stream *xz = &decompressor->xz;

	xz->next_in = in->src;
	xz->avail_in = in->size;
	xz->next_out = out->dst;
	xz->avail_out = out->size;
	lzma_ret result = lzma_code(xz, LZMA_RUN);

	in->pos = in->size - xz->avail_in;
	out->pos = out->size - xz->avail_out;
	decompressor->finished = result == LZMA_STREAM_END;
	if (result == LZMA_MEM_ERROR)
		pd_no_memory(decompressor->job);
	else if (result != LZMA_OK && result != LZMA_STREAM_END && result != LZMA_BUF_ERROR)
		decompressor->fault = "invalid data";
}

static void end_xz(struct pd_decompressor *decompressor)
{
	lzma_end(&decompressor->xz);
}

#endif

/* By default the library refuses the windows of 'zstd --long=28' and up. */
static bool start_zstd(struct pd_decompressor *decompressor)
{
	decompressor->zstd = ZSTD_createDCtx();
	if (decompressor->zstd)
		ZSTD_DCtx_setParameter(decompressor->zstd, ZSTD_d_windowLogMax,
				       ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound);
	return decompressor->zstd;
}

struct pd_decompressor *pd_decompressor_new(enum pd_compression compression, const u64 *whole_input,
					    struct pd_job *job)
{
	struct pd_decompressor *decompressor = pd_new(struct pd_decompressor, job);

	if (!decompressor)
		return NULL;
	decompressor->job = job;
	decompressor->whole_input = whole_input;
	decompressor->compression = compression;
	if ((compression == PD_ZSTD && start_zstd(decompressor)) ||
	    (compression == PD_XZ && start_xz(decompressor)) ||
	    (compression == PD_GZIP && inflateInit2(&decompressor->gzip, GZIP_WINDOW_BITS) == Z_OK))
		return decompressor;
	pd_free(decompressor);
	pd_no_memory(job);
	return NULL;
}

void pd_decompressor_free(struct pd_decompressor *decompressor)
{
	if (!decompressor)
		return;
	if (decompressor->zstd)
		ZSTD_freeDCtx(decompressor->zstd);
	else if (decompressor->compression == PD_XZ)
		end_xz(decompressor);
	else
		inflateEnd(&decompressor->gzip);
	pd_free(decompressor);
}

static void step_zstd(struct pd_decompressor *decompressor, ZSTD_inBuffer *in, ZSTD_outBuffer *out)
{
	size_t result = ZSTD_decompressStream(decompressor->zstd, out, in);

	if (ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation)
		pd_no_memory(decompressor->job);
	else if (ZSTD_isError(result))
		decompressor->fault = ZSTD_getErrorName(result);
	if (in->pos || out->pos)
		decompressor->finished = result == 0;
}

static void step_gzip(struct pd_decompressor *decompressor, ZSTD_inBuffer *in, ZSTD_outBuffer *out)
{
	z_stream *gzip = &decompressor->gzip;

	if (decompressor->finished && !in->size)
		return;
	if (decompressor->finished)
		inflateReset(gzip); /* another member follows */
	gzip->next_in = in->src;
	gzip->avail_in = (uInt)in->size;
	gzip->next_out = out->dst;
	gzip->avail_out = (uInt)out->size;
	int result = inflate(gzip, Z_NO_FLUSH);

	in->pos = in->size - gzip->avail_in;
	out->pos = out->size - gzip->avail_out;
	decompressor->finished = result == Z_STREAM_END;
	if (result == Z_MEM_ERROR)
		pd_no_memory(decompressor->job);
	else if (result != Z_OK && result != Z_STREAM_END && result != Z_BUF_ERROR)
		decompressor->fault = gzip->msg ? gzip->msg : "invalid data";
}

/* A tape or a block device pads a file with zeros. No frame or member starts with one. */
static void skip_padding(struct pd_decompressor *decompressor, ZSTD_inBuffer *in)
{
	decompressor->is_in_padding = true;
	in->pos = in->size;
	if (!pd_is_blank((struct pd_span){ in->src, in->size }))
		decompressor->fault = "data follows zeros after its end";
}

bool pd_decompress(struct pd_decompressor *decompressor, struct pd_span *input,
		   struct pd_buffer *output, size_t room)
{
	static typeof(step_gzip) *const steps[] = { [PD_GZIP] = step_gzip, step_zstd, step_xz };
	ZSTD_inBuffer in = { input->data, input->size, 0 };
	ZSTD_outBuffer out = { pd_buffer_extend(output, room, decompressor->job), room, 0 };

	if (!out.dst)
		return false;
	if (decompressor->is_in_padding || (decompressor->finished && in.size && !input->data[0]))
		skip_padding(decompressor, &in);
	else if (!decompressor->fault)
		steps[decompressor->compression](decompressor, &in, &out);
	if (in.pos)
		*input = pd_span_after(*input, in.pos);
	output->count -= room - out.pos;

	decompressor->bytes_out += out.pos;
	if (decompressor->whole_input &&
	    decompressor->bytes_out >
		    PD_MAX(SIZE_AT_ANY_RATIO, LARGEST_RATIO * *decompressor->whole_input))
		return pd_fail(decompressor->job, PD_BAD_INPUT,
			       "compressed records in a compressed file expand past the limit of "
			       "%d times its size; unpack the file first",
			       LARGEST_RATIO);
	return !decompressor->fault && !pd_failed(decompressor->job);
}

const char *pd_decompressor_fault(const struct pd_decompressor *decompressor)
{
	return decompressor->fault;
}

bool pd_decompressor_finished(const struct pd_decompressor *decompressor)
{
	return decompressor->finished;
}
