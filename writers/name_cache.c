#include "writers/name_cache.h"

#define PIECE_SIZE 8192

struct pd_span pd_escape_once(struct pd_name_cache *cache, struct pd_span text)
{
	cache->scratch.count = 0;
	return cache->escape(cache->context, text, &cache->scratch)
		       ? pd_buffer_span(&cache->scratch)
		       : pd_span_of("");
}

/* Names lie end to end, each being the padding of those before it. */
static u8 *take_room(struct pd_name_cache *cache, size_t size)
{
	size_t padded = pd_round_up(size + 1, PD_COPY_BLOCK);

	if (cache->room < padded) {
		size_t room = PD_MAX(padded, PIECE_SIZE);

		cache->next = pd_arena_alloc(&cache->storage, room, cache->job);
		cache->room = cache->next ? room : 0;
	}
	if (!cache->next)
		return NULL;
	cache->room -= size;
	cache->next += size;
	return cache->next - size;
}

struct pd_span pd_name_cache_fill(struct pd_name_cache *cache, const struct pd_name *name)
{
	struct pd_span escaped = pd_escape_once(cache, pd_name_span(name));
	static const u8 nothing[PD_COPY_BLOCK];
	u8 *kept = take_room(cache, escaped.size);

	while (kept && cache->by_id.count <= name->id)
		if (!pd_push(&cache->by_id, (struct pd_span){ 0 }, cache->job))
			kept = NULL;
	if (!kept)
		return (struct pd_span){ nothing, 0 };
	memcpy(kept, escaped.data, escaped.size);
	return cache->by_id.items[name->id] = (struct pd_span){ kept, escaped.size };
}

void pd_name_cache_free(struct pd_name_cache *cache)
{
	pd_free(cache->by_id.items);
	pd_arena_free(&cache->storage);
	pd_buffer_free(&cache->scratch);
}
