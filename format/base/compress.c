#include "format/base/compress.h"

#include <zstd.h>

#define STEP_SIZE 65536
#define SECTION_SIZE (512 << 10) /* that one thread takes; the least, for a small board */
#define OVERLAP_LOG 4		 /* a section may refer back by 1/32 of the window */
#define MOST_THREADS 8		 /* more than formatting can feed */

struct pd_compressor {
	ZSTD_CCtx *zstd;
	struct pd_buffer ready;
	bool has_threads, takes_turns;
	size_t in_section;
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

/* A libzstd that was built without threads refuses these, and works as it would have. */
void pd_compressor_use_threads(struct pd_compressor *compressor, size_t helpers)
{
	int threads = (int)PD_MIN(PD_MAX(helpers, 1), MOST_THREADS);

	compressor->has_threads =
		!ZSTD_isError(ZSTD_CCtx_setParameter(compressor->zstd, ZSTD_c_nbWorkers, threads));
	compressor->takes_turns = compressor->has_threads && !helpers;
	ZSTD_CCtx_setParameter(compressor->zstd, ZSTD_c_jobSize, SECTION_SIZE);
	ZSTD_CCtx_setParameter(compressor->zstd, ZSTD_c_overlapLog, OVERLAP_LOG);
}

static void feed(struct pd_compressor *compressor, struct pd_span input,
		 ZSTD_EndDirective directive)
{
	ZSTD_inBuffer in = { input.data, input.size, 0 };

	for (bool more = true; more && !pd_failed(compressor->job);) {
		ZSTD_outBuffer out = { pd_buffer_extend(&compressor->ready, STEP_SIZE,
							compressor->job),
				       STEP_SIZE, 0 };

		if (!out.dst)
			return;
		size_t unflushed = ZSTD_compressStream2(compressor->zstd, &out, &in, directive);

		compressor->ready.count -= STEP_SIZE - out.pos;
		if (ZSTD_isError(unflushed)) /* nothing else can go wrong with a sound call */
			pd_no_memory(compressor->job);
		more = in.pos < in.size || (directive != ZSTD_e_continue && unflushed);
	}
}

/* A flush waits for the thread, and where a section ends anyway it changes no byte. */
static struct pd_span take_turns(struct pd_compressor *compressor, struct pd_span input)
{
	while (input.size >= SECTION_SIZE - compressor->in_section) {
		size_t rest = SECTION_SIZE - compressor->in_section;

		feed(compressor, (struct pd_span){ input.data, rest }, ZSTD_e_flush);
		input = pd_span_after(input, rest);
		compressor->in_section = 0;
	}
	compressor->in_section += input.size;
	return input;
}

struct pd_span pd_compress(struct pd_compressor *compressor, struct pd_span input,
			   enum pd_flush flush)
{
	static const ZSTD_EndDirective directives[] = { ZSTD_e_continue, ZSTD_e_flush, ZSTD_e_end };

	compressor->ready.count = 0;
	if (compressor->takes_turns)
		input = take_turns(compressor, input);
	/* Or else whether a full section is marked as the last would depend on the threads. */
	if (compressor->has_threads && flush == PD_FLUSH_END) {
		feed(compressor, input, ZSTD_e_flush);
		input.size = 0;
	}
	feed(compressor, input, directives[flush]);
	return pd_buffer_span(&compressor->ready);
}
