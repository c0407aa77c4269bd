#include "convert/resolve/itrace/blocks.h"

#define MOST_INSTRUCTIONS 1024 /* in one block */
#define CACHED_BLOCKS 131072   /* for all streams together */

bool pd_block_cache_init(struct pd_block_cache *blocks, struct pd_stream *stream)
{
	const struct pd_trace *trace = stream->trace;

	blocks->stream = stream;
	blocks->count = 256;
	while (blocks->count < 16384 && 2 * blocks->count * trace->streams.count <= CACHED_BLOCKS)
		blocks->count *= 2;
	blocks->items = pd_alloc(blocks->count, sizeof(*blocks->items), trace->capture->job);
	return blocks->items;
}

void pd_block_cache_free(struct pd_block_cache *blocks)
{
	pd_free(blocks->items);
}

struct pd_code_block pd_read_block(const struct pd_block_cache *blocks, u64 ip, enum pd_isa isa,
				   u64 end)
{
	struct pd_code_block block = { .ip = ip, .isa = (u8)isa };

	while (!block.last.branch && !block.last.waypoint && block.count < MOST_INSTRUCTIONS &&
	       pd_block_end(&block) != end) {
		u8 bytes[PD_LONGEST_INSTRUCTION];
		size_t size = pd_stream_read_code(blocks->stream, pd_block_end(&block), bytes,
						  sizeof(bytes));
		struct pd_instruction next =
			pd_decode_instruction((struct pd_span){ bytes, size }, isa);

		if (!next.size)
			break;
		if (next.waypoint == PD_WAYPOINT_WAIT && !blocks->waits_are_waypoints)
			next.waypoint = PD_NO_WAYPOINT;
		block.size += next.size;
		block.count++;
		block.last = next;
	}
	return block;
}

enum pd_gap pd_why_no_block(struct pd_stream *stream, u64 ip)
{
	u8 byte;

	return pd_stream_read_code(stream, ip, &byte, 1) ? PD_GAP_UNDECODABLE : PD_GAP_NO_CODE;
}
