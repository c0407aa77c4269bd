#include "format/base/deflater.h"

#include "format/base/crew.h"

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
	struct pd_deflater *deflater;
	u8 *bytes; /* plain, and then packed */
	struct pd_deflated piece;
};

/* What each thread needs to pack a chunk. It starts zeroed. */
struct packer {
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
	struct pd_crew crew;
	struct packer packers[1 + PD_MOST_HELPERS]; /* by member */
	size_t chunk_count;
	struct chunk chunks[PD_MOST_HELPERS + SPARE_CHUNKS]; /* a ring */
};

void pd_deflated_extend(struct pd_deflated *piece, struct pd_deflated next)
{
	piece->crc = (u32)crc32_combine(piece->crc, next.crc, (z_off_t)next.size);
	piece->size += next.size;
	piece->packed_size += next.packed_size;
}

static bool start_stream(struct packer *packer, struct pd_job *job)
{
	z_stream *stream = &packer->stream;

	if (stream->state)
		return deflateReset(stream) == Z_OK;
	if (!packer->packed && !(packer->packed = pd_alloc(1, CHUNK_ROOM, job)))
		return false;
	return deflateInit2(stream, LEVEL, Z_DEFLATED, -MAX_WBITS, MEMORY_LEVEL,
			    Z_DEFAULT_STRATEGY) == Z_OK ||
	       pd_no_memory(job);
}

static void pack(void *context, size_t member)
{
	struct chunk *chunk = context;
	struct packer *packer = &chunk->deflater->packers[member];
	z_stream *stream = &packer->stream;

	if (!start_stream(packer, chunk->deflater->job))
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

static struct chunk *next_chunk(struct pd_deflater *deflater)
{
	return &deflater->chunks[deflater->crew.queued % deflater->chunk_count];
}

static size_t count_pending(const struct pd_deflater *deflater)
{
	return (size_t)(deflater->crew.queued - deflater->crew.retired);
}

/* A short stream gets no helper. */
static void queue(struct pd_deflater *deflater)
{
	struct chunk *chunk = next_chunk(deflater);

	*chunk = (struct chunk){ deflater, chunk->bytes, .piece.size = deflater->filled };
	pd_crew_queue(&deflater->crew, pack, chunk, deflater->filled == CHUNK_SIZE);
	deflater->filled = 0;
}

static void retire_oldest(struct pd_deflater *deflater)
{
	const struct chunk *chunk = pd_crew_retire(&deflater->crew);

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
	struct chunk *chunk = next_chunk(deflater);

	if (count_pending(deflater) == deflater->chunk_count)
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
	while (count_pending(deflater))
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
	size_t helpers = PD_MIN(most_helpers, PD_MOST_HELPERS);

	if (!deflater)
		return NULL;
	*deflater = (struct pd_deflater){
		.compression = compression,
		.sink = sink,
		.context = context,
		.job = job,
		.chunk_count = helpers ? helpers + SPARE_CHUNKS : 1,
	};
	pd_crew_init(&deflater->crew, helpers);
	return deflater;
}

void pd_deflater_free(struct pd_deflater *deflater)
{
	if (!deflater)
		return;
	pd_crew_stop(&deflater->crew);
	for (size_t i = 0; i < PD_COUNT(deflater->packers); i++) {
		deflateEnd(&deflater->packers[i].stream);
		pd_free(deflater->packers[i].packed);
	}
	for (size_t i = 0; i < deflater->chunk_count; i++)
		pd_free(deflater->chunks[i].bytes);
	pd_free(deflater);
}
