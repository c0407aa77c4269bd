#include "format/base/deflater.h"

#include <endian.h>
#define ZLIB_CONST
#include <zlib.h>
#ifdef PD_HAVE_DEFLATE
#include <libdeflate.h>
#define update_crc libdeflate_crc32 /* the same, and nearly three times as fast */
#else
#define update_crc crc32
#endif

/* On samples, it costs 1% that a chunk cannot refer to the one before. */
#define CHUNK_SIZE (1 << 20)
#define CHUNK_ROOM (CHUNK_SIZE + CHUNK_SIZE / 8 + 1024) /* what does not compress grows */
#define MOST_HELPERS 15
#define SPARE_CHUNKS 3 /* the writer's own, and two that let threads differ in speed */

/*
 * Our text repeats at length, so deflate does best by taking the first long match. It then spends
 * most of its time on sliding its hash table, so that is small. On samples this is 3.3 times as
 * fast as zlib's default, and a fifth larger.
 */
#define LEVEL 3
#define MEMORY_LEVEL 6
#define LONGEST_HASHED_MATCH 32
#define LONGEST_MATCH 258
#define LONGEST_CHAIN 10

/* Without a name or a date, from Unix. */
static const u8 gzip_header[] = { 0x1f, 0x8b, Z_DEFLATED, 0, 0, 0, 0, 0, 0, 3 };

struct chunk {
	u8 *bytes; /* plain, and then packed */
	struct pd_deflated piece;
	bool is_packed;
};

/* What each thread needs to pack a chunk. It starts zeroed but for @deflater. */
struct packer {
	struct pd_deflater *deflater;
	struct pd_worker thread;
	z_stream stream;
	u8 *packed;
};

struct pd_deflater {
	enum pd_compression compression;
	pd_byte_sink *sink;
	void *context;
	struct pd_job *job;
	struct pd_deflated delivered; /* of the current stream */
	size_t filled;		      /* of the chunk after those that were queued */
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

void pd_deflated_extend(struct pd_deflated *piece, struct pd_deflated next)
{
	piece->crc = (u32)crc32_combine(piece->crc, next.crc, (z_off_t)next.size);
	piece->size += next.size;
	piece->packed_size += next.packed_size;
}

static bool start_stream(struct packer *packer)
{
	z_stream *stream = &packer->stream;

	if (stream->state)
		return deflateReset(stream) == Z_OK;
	if (!packer->packed && !(packer->packed = pd_alloc(1, CHUNK_ROOM, packer->deflater->job)))
		return false;
	return deflateInit2(stream, LEVEL, Z_DEFLATED, -MAX_WBITS, MEMORY_LEVEL,
			    Z_DEFAULT_STRATEGY) == Z_OK ||
	       pd_no_memory(packer->deflater->job);
}

static void pack(struct packer *packer, struct chunk *chunk)
{
	z_stream *stream = &packer->stream;

	if (!start_stream(packer))
		return;
	deflateTune(stream, LONGEST_MATCH, LONGEST_HASHED_MATCH, LONGEST_MATCH, LONGEST_CHAIN);
	stream->next_in = chunk->bytes;
	stream->avail_in = (uInt)chunk->piece.size;
	stream->next_out = packer->packed;
	stream->avail_out = CHUNK_ROOM;
	chunk->piece.crc = (u32)update_crc(0, stream->next_in, stream->avail_in);
	deflate(stream, Z_SYNC_FLUSH); /* which ends on a whole byte, where the next can follow */
	chunk->piece.packed_size = CHUNK_ROOM - stream->avail_out;
	memcpy(chunk->bytes, packer->packed, CHUNK_ROOM - stream->avail_out);
}

static struct chunk *chunk_at(struct pd_deflater *deflater, u64 number)
{
	return &deflater->chunks[number % deflater->chunk_count];
}

/* The caller holds the lock. False if no chunk waits. */
static bool pack_next(struct packer *packer)
{
	struct pd_deflater *deflater = packer->deflater;

	if (deflater->taken == deflater->queued)
		return false;
	struct chunk *chunk = chunk_at(deflater, deflater->taken++);

	pthread_mutex_unlock(&deflater->lock);
	pack(packer, chunk);
	pthread_mutex_lock(&deflater->lock);
	chunk->is_packed = true;
	pthread_cond_signal(&deflater->has_packed);
	return true;
}

static void help(void *argument)
{
	struct packer *packer = argument;
	struct pd_deflater *deflater = packer->deflater;

	pthread_mutex_lock(&deflater->lock);
	while (!deflater->must_stop) {
		if (pack_next(packer))
			continue;
		deflater->idle_helpers++;
		pthread_cond_wait(&deflater->has_queued, &deflater->lock);
		deflater->idle_helpers--;
	}
	pthread_mutex_unlock(&deflater->lock);
}

static void add_helper(struct pd_deflater *deflater)
{
	struct packer *packer = &deflater->packers[++deflater->helpers];

	packer->deflater = deflater;
	pd_worker_start(&packer->thread, 2);
	if (packer->thread.is_running)
		pd_worker_submit(&packer->thread, help, packer);
}

/* Helpers start only as they are needed, so a short stream has none. */
static void queue(struct pd_deflater *deflater)
{
	struct chunk *chunk = chunk_at(deflater, deflater->queued);

	pthread_mutex_lock(&deflater->lock);
	*chunk = (struct chunk){ .bytes = chunk->bytes, .piece.size = deflater->filled };
	deflater->queued++;
	bool needs_help = deflater->filled == CHUNK_SIZE && !deflater->idle_helpers;

	pthread_mutex_unlock(&deflater->lock);
	pthread_cond_signal(&deflater->has_queued);
	deflater->filled = 0;
	if (needs_help && deflater->helpers < deflater->most_helpers)
		add_helper(deflater);
}

/* Rather than wait for the oldest chunk, the writer packs others. */
static void retire_oldest(struct pd_deflater *deflater)
{
	struct chunk *chunk = chunk_at(deflater, deflater->retired++);

	pthread_mutex_lock(&deflater->lock);
	while (!chunk->is_packed)
		if (!pack_next(deflater->packers))
			pthread_cond_wait(&deflater->has_packed, &deflater->lock);
	pthread_mutex_unlock(&deflater->lock);
	if (deflater->compression == PD_GZIP && !deflater->has_begun)
		deflater->sink(deflater->context,
			       (struct pd_span){ gzip_header, sizeof(gzip_header) });
	deflater->has_begun = true;
	deflater->sink(deflater->context,
		       (struct pd_span){ chunk->bytes, (size_t)chunk->piece.packed_size });
	pd_deflated_extend(&deflater->delivered, chunk->piece);
}

/* The chunk that is being filled, or NULL after a failure. */
static u8 *open_chunk(struct pd_deflater *deflater)
{
	struct chunk *chunk = chunk_at(deflater, deflater->queued);

	if (deflater->queued - deflater->retired == deflater->chunk_count)
		retire_oldest(deflater);
	if (!chunk->bytes)
		chunk->bytes = pd_alloc(1, CHUNK_ROOM, deflater->job);
	return pd_failed(deflater->job) ? NULL : chunk->bytes;
}

void pd_deflater_write(struct pd_deflater *deflater, struct pd_span bytes)
{
	for (u8 *chunk; bytes.size && (chunk = open_chunk(deflater));) {
		size_t size = PD_MIN(bytes.size, CHUNK_SIZE - deflater->filled);

		memcpy(chunk + deflater->filled, bytes.data, size);
		bytes = pd_span_after(bytes, size);
		deflater->filled += size;
		if (deflater->filled == CHUNK_SIZE)
			queue(deflater);
	}
}

struct pd_deflated pd_deflater_end(struct pd_deflater *deflater)
{
	/* Even an empty stream has a chunk. */
	if (open_chunk(deflater))
		queue(deflater);
	while (deflater->retired < deflater->queued)
		retire_oldest(deflater);
	struct pd_deflated whole = deflater->delivered;
	u32 trailer[] = { htole32(whole.crc), htole32((u32)whole.size) };

	if (deflater->compression == PD_GZIP) {
		deflater->sink(deflater->context, PD_DEFLATE_END);
		deflater->sink(deflater->context,
			       (struct pd_span){ (const u8 *)trailer, sizeof(trailer) });
	}
	deflater->delivered = (struct pd_deflated){ 0 };
	deflater->has_begun = false;
	return whole;
}

struct pd_deflater *pd_deflater_new(enum pd_compression compression, size_t most_helpers,
				    pd_byte_sink *sink, void *context, struct pd_job *job)
{
	struct pd_deflater *deflater = pd_new(struct pd_deflater, job);
	size_t helpers = PD_MIN(most_helpers, MOST_HELPERS);

	if (!deflater)
		return NULL;
	*deflater = (struct pd_deflater){
		.compression = compression,
		.sink = sink,
		.context = context,
		.job = job,
		.most_helpers = helpers,
		.chunk_count = helpers ? helpers + SPARE_CHUNKS : 1,
		.packers[0].deflater = deflater,
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.has_queued = PTHREAD_COND_INITIALIZER,
		.has_packed = PTHREAD_COND_INITIALIZER,
	};
	return deflater;
}

void pd_deflater_free(struct pd_deflater *deflater)
{
	if (!deflater)
		return;
	pthread_mutex_lock(&deflater->lock);
	deflater->must_stop = true;
	pthread_cond_broadcast(&deflater->has_queued);
	pthread_mutex_unlock(&deflater->lock);
	for (size_t i = 0; i <= deflater->helpers; i++) {
		struct packer *packer = &deflater->packers[i];

		pd_worker_stop(&packer->thread);
		deflateEnd(&packer->stream);
		pd_free(packer->packed);
	}
	for (size_t i = 0; i < deflater->chunk_count; i++)
		pd_free(deflater->chunks[i].bytes);
	pd_free(deflater);
}
