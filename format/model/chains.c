#include "format/model/chains.h"

static struct pd_span bytes_of(struct pd_chain chain)
{
	return (struct pd_span){ (const u8 *)chain.frames, chain.depth * sizeof(u32) };
}

static bool starts_with(struct pd_chain chain, struct pd_chain start)
{
	return chain.depth >= start.depth &&
	       !memcmp(chain.frames, start.frames, bytes_of(start).size);
}

static bool add_chain(struct pd_chains *chains, struct pd_chain chain, struct pd_job *job)
{
	struct pd_span bytes = bytes_of(chain);
	void *copy = pd_arena_alloc(&chains->storage, bytes.size, job);

	if (!copy)
		return false;
	chain.frames = memcpy(copy, bytes.data, bytes.size);
	return pd_push(chains, chain, job);
}

u32 pd_chains_number(struct pd_chains *chains, struct pd_chain chain, struct pd_job *job)
{
	struct pd_slots *slots = &chains->slots;
	u32 hash = (u32)pd_hash_bytes(bytes_of(chain));
	struct pd_slot *slot;

	if (!pd_slots_make_room(slots, job))
		return PD_NO_NODE;
	pd_for_each_slot(slot, slots, hash) {
		struct pd_chain known = chains->items[slot->number - 1];

		if (known.depth == chain.depth && starts_with(known, chain))
			return slot->number - 1;
	}
	return add_chain(chains, chain, job) ? pd_fill_slot(slots, slot, hash) : PD_NO_NODE;
}

bool pd_chains_count(struct pd_chains *chains, struct pd_chain chain, struct pd_cost cost,
		     struct pd_job *job)
{
	u32 index = pd_chains_number(chains, chain, job);

	if (index == PD_NO_NODE)
		return false;
	if (index == chains->costs.count)
		return pd_push(&chains->costs, cost, job);
	pd_cost_add(&chains->costs.items[index], cost);
	return true;
}

struct place {
	struct pd_chain chain;
	u32 index;
	u32 first; /* the least index of the chains that start with it */
};

static int compare_frames(const void *first, const void *second)
{
	struct pd_chain a = ((const struct place *)first)->chain;
	struct pd_chain b = ((const struct place *)second)->chain;

	return memcmp(a.frames, b.frames, PD_MIN(a.depth, b.depth) * sizeof(u32))
		       ?: PD_COMPARE(a.depth, b.depth);
}

static int compare_appearances(const void *first, const void *second)
{
	const struct place *a = first, *b = second;

	return PD_COMPARE(a->first, b->first) ?: PD_COMPARE(a->chain.depth, b->chain.depth);
}

/* Sorted by their frames, the chains that start with one come right after it. */
static void find_first_appearances(struct place *places, size_t count, u32 *unclaimed)
{
	size_t top = 0;

	qsort(places, count, sizeof(*places), compare_frames);
	for (size_t i = count; i--;) {
		while (top && starts_with(places[unclaimed[top - 1]].chain, places[i].chain)) {
			const struct place *longer = &places[unclaimed[--top]];

			places[i].first = PD_MIN(places[i].first, longer->first);
		}
		unclaimed[top++] = (u32)i;
	}
}

u32 *pd_chains_order(const struct pd_chains *chains, struct pd_job *job)
{
	PD_AUTO_FREE struct place *places = pd_alloc(chains->count, sizeof(*places), job);
	u32 *indices = places ? pd_alloc(chains->count, sizeof(u32), job) : NULL;

	if (!indices)
		return NULL;
	for (u32 i = 0; i < chains->count; i++)
		places[i] = (struct place){ .chain = chains->items[i], .index = i, .first = i };
	find_first_appearances(places, chains->count, indices);
	qsort(places, chains->count, sizeof(*places), compare_appearances);
	for (size_t i = 0; i < chains->count; i++)
		indices[i] = places[i].index;
	return indices;
}

void pd_chains_free(struct pd_chains *chains)
{
	pd_free(chains->items);
	pd_free(chains->costs.items);
	pd_free(chains->slots.items);
	pd_arena_free(&chains->storage);
}
