/* A treap: a search tree by start address and a heap by priority, which keeps it shallow. */
#include "convert/resolve/maps.h"

struct pd_maps {
	struct pd_mapping mapping;
	struct pd_maps *lower, *higher;
	u32 priority, owners;
};

struct pd_maps *pd_maps_share(struct pd_maps *maps)
{
	if (maps)
		maps->owners++;
	return maps;
}

void pd_maps_drop(struct pd_maps *maps)
{
	if (!maps || --maps->owners)
		return;
	pd_maps_drop(maps->lower);
	pd_maps_drop(maps->higher);
	pd_free(maps);
}

const struct pd_mapping *pd_maps_at_or_before(const struct pd_maps *maps, u64 address)
{
	const struct pd_mapping *found = NULL;

	while (maps) {
		bool fits = maps->mapping.start <= address;

		found = fits ? &maps->mapping : found;
		maps = fits ? maps->higher : maps->lower;
	}
	return found;
}

static struct pd_maps *new_node(struct pd_mapping mapping, struct pd_job *job)
{
	struct pd_maps *node = pd_new(struct pd_maps, job);

	/* The node's own address is something that no capture can choose. */
	if (node)
		*node = (struct pd_maps){
			mapping, .priority = (u32)pd_hash_words(mapping.start, (uintptr_t)node),
			.owners = 1
		};
	return node;
}

/* Trades a share in @node for a node that may be changed. */
static struct pd_maps *own(struct pd_maps *node, struct pd_job *job)
{
	if (!node || node->owners == 1)
		return node;
	struct pd_maps *copy = pd_new(struct pd_maps, job);

	node->owners--;
	if (copy)
		*copy = (struct pd_maps){ node->mapping, pd_maps_share(node->lower),
					  pd_maps_share(node->higher), node->priority, 1 };
	return copy;
}

/* Into the mappings that start before @address and the rest. */
static void split(struct pd_maps *tree, u64 address, struct pd_maps **before, struct pd_maps **rest,
		  struct pd_job *job)
{
	while ((tree = own(tree, job))) {
		if (tree->mapping.start < address) {
			*before = tree;
			before = &tree->higher;
			tree = tree->higher;
		} else {
			*rest = tree;
			rest = &tree->lower;
			tree = tree->lower;
		}
	}
	*before = *rest = NULL;
}

static struct pd_maps *join(struct pd_maps *lower, struct pd_maps *higher, struct pd_job *job)
{
	if (!lower || !higher)
		return lower ? lower : higher;
	bool lower_on_top = lower->priority > higher->priority;
	struct pd_maps *top = own(lower_on_top ? lower : higher, job);

	if (!top)
		return lower_on_top ? higher : lower;
	if (lower_on_top)
		top->higher = join(top->higher, higher, job);
	else
		top->lower = join(lower, top->lower, job);
	return top;
}

/* Puts @mapping in place of those that start inside it. */
static void replace(struct pd_maps **maps, struct pd_mapping mapping, struct pd_job *job)
{
	struct pd_maps *before, *covered, *after;

	split(*maps, mapping.start, &before, &after, job);
	split(after, mapping.end, &covered, &after, job);
	pd_maps_drop(covered);
	*maps = join(join(before, new_node(mapping, job), job), after, job);
}

/* Makes two mappings of the one that lies across @address, if any does. */
static void cut_at(struct pd_maps **maps, u64 address, struct pd_job *job)
{
	const struct pd_mapping *across = pd_maps_at_or_before(*maps, address);

	if (!across || across->start == address || across->end <= address)
		return;
	struct pd_mapping left = *across, right = *across;

	left.end = right.start = address;
	right.offset += address - left.start;
	replace(maps, left, job);
	replace(maps, right, job);
}

bool pd_maps_insert(struct pd_maps **maps, struct pd_mapping mapping, struct pd_job *job)
{
	if (mapping.end <= mapping.start)
		return true;
	cut_at(maps, mapping.start, job);
	cut_at(maps, mapping.end, job);
	replace(maps, mapping, job);
	return !pd_failed(job);
}
