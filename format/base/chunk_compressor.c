#include "format/base/chunk_compressor.h"

#include <endian.h>
#include <sys/resource.h>
#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

/* On samples, it costs gzip 1% and zstd 10% that a chunk cannot refer to the one before. */
#define CHUNK_SIZE (1 << 20)
#define CHUNK_ROOM (CHUNK_SIZE + CHUNK_SIZE / 8 + 1024) /* what does not compress grows */
#define MOST_HELPERS 15
#define SPARE_CHUNKS 3 /* the writer's own, and two that let threads differ in speed */
/* A helper needs some 4 MiB. Under a limit on memory, the job's own work comes first. */
#define LIMIT_PER_HELPER (64 << 20)

#define ZSTD_LEVEL 2
/*
 * Our text repeats at length, so deflate does best by taking the first long match. It then spends
 * most of its time on sliding its hash table, so that is small. On samples this is 3.3 times as
 * fast as zlib's default, and a fifth larger.
 */
#define DEFLATE_LEVEL 3
#define DEFLATE_MEMORY_LEVEL 6
#define LONGEST_HASHED_MATCH 32
#define LONGEST_MATCH 258
#define LONGEST_CHAIN 16

/* Without a name or a date, from Unix. */
static const u8 gzip_header[] = { 0x1f, 0x8b, Z_DEFLATED, 0, 0, 0, 0, 0, 0, 3 };

struct chunk {
	u8 *bytes; /* plain, and then packed */
	struct pd_piece piece;
	bool is_packed;
};

/* What each thread needs to pack a chunk. It starts zeroed but for @compressor. */
struct packer {
	struct pd_chunk_compressor *compressor;
	struct pd_worker thread;
	ZSTD_CCtx *zstd;
	z_stream deflate;
	u8 *packed;
};

struct pd_chunk_compressor {
	enum pd_compression compression;
	pd_byte_sink *sink;
	void *context;
	struct pd_job *job;
	struct pd_piece delivered; /* of the current stream */
	size_t filled;		   /* of the chunk after those that were queued */
	bool has_begun;
	size_t helpers, most_helpers, chunk_count;
	struct packer packers[1 + MOST_HELPERS]; /* the first is the writer's own */

	pthread_mutex_t lock; /* for what follows */
	pthread_cond_t has_queued, has_packed;
	u64 queued, taken, retired; /* chunks so far */
	size_t idle_helpers;
	bool must_stop;
	struct chunk chunks[MOST_HELPERS + SPARE_CHUNKS]; /* a ring */
};

void pd_piece_extend(struct pd_piece *piece, struct pd_piece next)
{
	piece->crc = (u32)crc32_combine(piece->crc, next.crc, (z_off_t)next.size);
	piece->size += next.size;
	piece->packed_size += next.packed_size;
}

/* These return the packed size, or 0 without memory: nothing else can go wrong. */
static size_t pack_zstd(struct packer *packer, struct chunk *chunk)
{
	if (!packer->zstd && !(packer->zstd = ZSTD_createCCtx()))
		return 0;
	ZSTD_CCtx_setParameter(packer->zstd, ZSTD_c_compressionLevel, ZSTD_LEVEL);
	ZSTD_CCtx_setParameter(packer->zstd, ZSTD_c_checksumFlag, 1);
	/* Some readers would take the first frame's size for that of the file. */
	ZSTD_CCtx_setParameter(packer->zstd, ZSTD_c_contentSizeFlag, 0);
	size_t size = ZSTD_compress2(packer->zstd, packer->packed, CHUNK_ROOM, chunk->bytes,
				     (size_t)chunk->piece.size);

	return ZSTD_isError(size) ? 0 : size;
}

static size_t pack_deflate(struct packer *packer, struct chunk *chunk)
{
	z_stream *stream = &packer->deflate;

	if (stream->state ? deflateReset(stream)
			  : deflateInit2(stream, DEFLATE_LEVEL, Z_DEFLATED, -MAX_WBITS,
					 DEFLATE_MEMORY_LEVEL, Z_DEFAULT_STRATEGY))
		return 0;
	deflateTune(stream, LONGEST_MATCH, LONGEST_HASHED_MATCH, LONGEST_MATCH, LONGEST_CHAIN);
	stream->next_in = chunk->bytes;
	stream->avail_in = (uInt)chunk->piece.size;
	stream->next_out = packer->packed;
	stream->avail_out = CHUNK_ROOM;
	chunk->piece.crc = (u32)crc32(0, stream->next_in, stream->avail_in);
	deflate(stream, Z_SYNC_FLUSH); /* which ends on a whole byte, where the next can follow */
	return CHUNK_ROOM - stream->avail_out;
}

static void pack(struct packer *packer, struct chunk *chunk)
{
	const struct pd_chunk_compressor *compressor = packer->compressor;

	if (!packer->packed && !(packer->packed = pd_alloc(1, CHUNK_ROOM, compressor->job)))
		return;
	size_t size =
		(compressor->compression == PD_ZSTD ? pack_zstd : pack_deflate)(packer, chunk);

	if (!size)
		pd_no_memory(compressor->job);
	memcpy(chunk->bytes, packer->packed, size);
	chunk->piece.packed_size = size;
}

static struct chunk *chunk_at(struct pd_chunk_compressor *compressor, u64 number)
{
	return &compressor->chunks[number % compressor->chunk_count];
}

/* The caller holds the lock. False if no chunk waits. */
static bool pack_next(struct packer *packer)
{
	struct pd_chunk_compressor *compressor = packer->compressor;

	if (compressor->taken == compressor->queued)
		return false;
	struct chunk *chunk = chunk_at(compressor, compressor->taken++);

	pthread_mutex_unlock(&compressor->lock);
	pack(packer, chunk);
	pthread_mutex_lock(&compressor->lock);
	chunk->is_packed = true;
	pthread_cond_signal(&compressor->has_packed);
	return true;
}

static void help(void *argument)
{
	struct packer *packer = argument;
	struct pd_chunk_compressor *compressor = packer->compressor;

	pthread_mutex_lock(&compressor->lock);
	while (!compressor->must_stop) {
		if (pack_next(packer))
			continue;
		compressor->idle_helpers++;
		pthread_cond_wait(&compressor->has_queued, &compressor->lock);
		compressor->idle_helpers--;
	}
	pthread_mutex_unlock(&compressor->lock);
}

static void add_helper(struct pd_chunk_compressor *compressor)
{
	struct packer *packer = &compressor->packers[++compressor->helpers];

	packer->compressor = compressor;
	pd_worker_start(&packer->thread, 2);
	if (packer->thread.is_running)
		pd_worker_submit(&packer->thread, help, packer);
}

/* Helpers start only as they are needed, so a short stream has none. */
static void queue(struct pd_chunk_compressor *compressor)
{
	struct chunk *chunk = chunk_at(compressor, compressor->queued);

	pthread_mutex_lock(&compressor->lock);
	*chunk = (struct chunk){ .bytes = chunk->bytes, .piece.size = compressor->filled };
	compressor->queued++;
	bool needs_help = compressor->filled == CHUNK_SIZE && !compressor->idle_helpers;

	pthread_mutex_unlock(&compressor->lock);
	pthread_cond_signal(&compressor->has_queued);
	compressor->filled = 0;
	if (needs_help && compressor->helpers < compressor->most_helpers)
		add_helper(compressor);
}

/* Rather than wait for the oldest chunk, the writer packs others. */
static void retire_oldest(struct pd_chunk_compressor *compressor)
{
	struct chunk *chunk = chunk_at(compressor, compressor->retired++);

	pthread_mutex_lock(&compressor->lock);
	while (!chunk->is_packed)
		if (!pack_next(compressor->packers))
			pthread_cond_wait(&compressor->has_packed, &compressor->lock);
	pthread_mutex_unlock(&compressor->lock);
	if (compressor->compression == PD_GZIP && !compressor->has_begun)
		compressor->sink(compressor->context,
				 (struct pd_span){ gzip_header, sizeof(gzip_header) });
	compressor->has_begun = true;
	compressor->sink(compressor->context,
			 (struct pd_span){ chunk->bytes, (size_t)chunk->piece.packed_size });
	pd_piece_extend(&compressor->delivered, chunk->piece);
}

/* The chunk that is being filled, or NULL after a failure. */
static u8 *open_chunk(struct pd_chunk_compressor *compressor)
{
	struct chunk *chunk = chunk_at(compressor, compressor->queued);

	if (compressor->queued - compressor->retired == compressor->chunk_count)
		retire_oldest(compressor);
	if (!chunk->bytes)
		chunk->bytes = pd_alloc(1, CHUNK_ROOM, compressor->job);
	return pd_failed(compressor->job) ? NULL : chunk->bytes;
}

void pd_chunk_compressor_write(struct pd_chunk_compressor *compressor, struct pd_span bytes)
{
	for (u8 *chunk; bytes.size && (chunk = open_chunk(compressor));) {
		size_t size = PD_MIN(bytes.size, CHUNK_SIZE - compressor->filled);

		memcpy(chunk + compressor->filled, bytes.data, size);
		bytes = pd_span_after(bytes, size);
		compressor->filled += size;
		if (compressor->filled == CHUNK_SIZE)
			queue(compressor);
	}
}

struct pd_piece pd_chunk_compressor_end(struct pd_chunk_compressor *compressor)
{
	/* Even an empty stream has a chunk. */
	if (open_chunk(compressor))
		queue(compressor);
	while (compressor->retired < compressor->queued)
		retire_oldest(compressor);
	struct pd_piece whole = compressor->delivered;
	u32 trailer[] = { htole32(whole.crc), htole32((u32)whole.size) };

	if (compressor->compression == PD_GZIP) {
		compressor->sink(compressor->context, PD_DEFLATE_END);
		compressor->sink(compressor->context,
				 (struct pd_span){ (const u8 *)trailer, sizeof(trailer) });
	}
	compressor->delivered = (struct pd_piece){ 0 };
	compressor->has_begun = false;
	return whole;
}

static u64 memory_limit(struct pd_job *job)
{
	u64 limit = pd_budget_limit(job);
	struct rlimit given;

	if (!getrlimit(RLIMIT_AS, &given))
		limit = PD_MIN(limit, given.rlim_cur);
	if (!getrlimit(RLIMIT_DATA, &given))
		limit = PD_MIN(limit, given.rlim_cur);
	return limit;
}

/*
 * --jobs also counts the first thread and the consumers', which pd_convert() gives up if there are
 * only two. Without it, a helper uses the CPU that the first leaves idle.
 */
static size_t count_helpers(unsigned jobs, struct pd_job *job)
{
	u64 allowed = jobs > 2 ? jobs - 2 : pd_count_cores(jobs) - 1;

	allowed = PD_MIN(allowed, memory_limit(job) / LIMIT_PER_HELPER);
	return (size_t)PD_MIN(allowed, MOST_HELPERS);
}

struct pd_chunk_compressor *pd_chunk_compressor_new(enum pd_compression compression, unsigned jobs,
						    pd_byte_sink *sink, void *context,
						    struct pd_job *job)
{
	struct pd_chunk_compressor *compressor = pd_new(struct pd_chunk_compressor, job);
	size_t helpers = count_helpers(jobs, job);

	if (!compressor)
		return NULL;
	*compressor = (struct pd_chunk_compressor){
		.compression = compression,
		.sink = sink,
		.context = context,
		.job = job,
		.most_helpers = helpers,
		.chunk_count = helpers ? helpers + SPARE_CHUNKS : 1,
		.packers[0].compressor = compressor,
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.has_queued = PTHREAD_COND_INITIALIZER,
		.has_packed = PTHREAD_COND_INITIALIZER,
	};
	return compressor;
}

void pd_chunk_compressor_free(struct pd_chunk_compressor *compressor)
{
	if (!compressor)
		return;
	pthread_mutex_lock(&compressor->lock);
	compressor->must_stop = true;
	pthread_cond_broadcast(&compressor->has_queued);
	pthread_mutex_unlock(&compressor->lock);
	for (size_t i = 0; i <= compressor->helpers; i++) {
		struct packer *packer = &compressor->packers[i];

		pd_worker_stop(&packer->thread);
		ZSTD_freeCCtx(packer->zstd);
		deflateEnd(&packer->deflate);
		pd_free(packer->packed);
	}
	for (size_t i = 0; i < compressor->chunk_count; i++)
		pd_free(compressor->chunks[i].bytes);
	pd_free(compressor);
}
