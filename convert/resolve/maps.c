/*
 * A B-tree by start address, whose nodes are copied only when one of several owners changes them.
 * Nodes split but never join: they are no more, and the tree no taller, than if none had shrunk.
 */
#include "convert/resolve/maps.h"

#define WIDEST 32

/* The start of a leaf if @height is 0, and else of an inner node. None is empty. */
struct pd_maps {
	u32 owners;
	u16 count, height;
};

/* Most processes have just one, so it is made anew at each change, with no room to spare. */
struct leaf {
	struct pd_maps node;
	struct pd_mapping mappings[];
};

struct branch {
	u64 start; /* of its first mapping */
	struct pd_maps *maps;
};

struct inner {
	struct pd_maps node;
	struct branch branches[WIDEST + 1];
};

/* Clears a range, and puts the mapping there if @adds. */
struct change {
	struct pd_mapping mapping;
	bool adds;
	struct pd_job *job;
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
	for (size_t i = 0; maps->height && i < maps->count; i++)
		pd_maps_drop(((struct inner *)maps)->branches[i].maps);
	pd_free(maps);
}

/* The last that starts at or before @address, or else the first. */
static inline size_t branch_for(const struct inner *inner, u64 address)
{
	size_t found = 0;

	for (size_t left = inner->node.count; left > 1; left -= left / 2)
		found += inner->branches[found + left / 2].start <= address ? left / 2 : 0;
	return found;
}

static inline const struct pd_maps *step_down(const struct pd_maps *maps, u64 address)
{
	const struct inner *inner = (const struct inner *)maps;
	const struct pd_maps *child = inner->branches[branch_for(inner, address)].maps;

	pd_prefetch(child, sizeof(*inner), 0);
	return child;
}

void pd_maps_narrow(struct pd_maps_search *searches, size_t count)
{
	for (bool has_moved = true; has_moved;) {
		has_moved = false;
		for (struct pd_maps_search *search = searches; search < searches + count; search++)
			if (search->maps && search->maps->height) {
				search->maps = step_down(search->maps, search->address);
				has_moved = true;
			}
	}
}

const struct pd_mapping *pd_maps_at_or_before(const struct pd_maps *maps, u64 address)
{
	if (!maps)
		return NULL;
	while (maps->height)
		maps = step_down(maps, address);
	const struct pd_mapping *found = ((const struct leaf *)maps)->mappings;

	for (size_t left = maps->count; left > 1; left -= left / 2)
		found += found[left / 2].start <= address ? left / 2 : 0;
	return found->start <= address ? found : NULL;
}

/* Each put_ and change_ function writes branches at @out, and returns the place after them. */
static struct branch *put_leaf(struct branch *out, const struct pd_mapping *mappings, size_t count,
			       struct pd_job *job)
{
	size_t size = count * sizeof(*mappings);
	struct leaf *leaf = count ? pd_alloc(1, sizeof(*leaf) + size, job) : NULL;

	if (!leaf)
		return out;
	leaf->node = (struct pd_maps){ .owners = 1, .count = (u16)count };
	memcpy(leaf->mappings, mappings, size);
	*out = (struct branch){ mappings->start, &leaf->node };
	return out + 1;
}

/* Takes over @branches, also on failure. */
static struct branch *put_inner(struct branch *out, const struct branch *branches, size_t count,
				struct pd_job *job)
{
	struct inner *inner = pd_new(struct inner, job);

	if (!inner) {
		for (size_t i = 0; i < count; i++)
			pd_maps_drop(branches[i].maps);
		return out;
	}
	inner->node = (struct pd_maps){ .owners = 1,
					.count = (u16)count,
					.height = branches->maps->height + 1 };
	memcpy(inner->branches, branches, count * sizeof(*branches));
	*out = (struct branch){ branches->start, &inner->node };
	return out + 1;
}

/* Trades a share in @inner for a node that may be changed, or for NULL on failure. */
static struct inner *own(struct inner *inner, struct pd_job *job)
{
	struct branch copy = { 0 };

	if (inner->node.owners == 1)
		return inner;
	inner->node.owners--;
	for (size_t i = 0; i < inner->node.count; i++)
		pd_maps_share(inner->branches[i].maps);
	put_inner(&copy, inner->branches, inner->node.count, job);
	return (struct inner *)copy.maps;
}

/* Copies what @leaf, which may be NULL, has between two addresses. Returns the place after that. */
static struct pd_mapping *copy_between(struct pd_mapping *out, const struct leaf *leaf, u64 start,
				       u64 end)
{
	for (size_t i = 0; leaf && i < leaf->node.count; i++) {
		struct pd_mapping whole = leaf->mappings[i], part = whole;

		part.start = PD_MAX(whole.start, start);
		part.end = PD_MIN(whole.end, end);
		part.offset += part.start - whole.start;
		if (part.start < part.end)
			*out++ = part;
	}
	return out;
}

static struct branch *change_leaf(struct branch *out, struct leaf *leaf, struct change change)
{
	struct pd_mapping all[WIDEST + 2];
	struct pd_mapping *next = copy_between(all, leaf, 0, change.mapping.start);

	if (change.adds)
		*next++ = change.mapping;
	next = copy_between(next, leaf, change.mapping.end, UINT64_MAX);
	size_t count = (size_t)(next - all), half = count > WIDEST ? count / 2 : 0;

	pd_maps_drop((struct pd_maps *)leaf);
	return put_leaf(put_leaf(out, all, half, change.job), all + half, count - half, change.job);
}

static struct branch *change_node(struct branch *out, struct pd_maps *node, struct change change);

/* Of those that the range touches, the first may split, the last shrinks and the rest go. */
static void change_branches(struct inner *inner, struct change change)
{
	struct branch changed[3], *end = inner->branches + inner->node.count;
	struct branch *first = inner->branches + branch_for(inner, change.mapping.start);
	struct branch *last = inner->branches + branch_for(inner, change.mapping.end - 1);
	struct branch *next = change_node(changed, first->maps, change);

	for (struct branch *covered = first + 1; covered < last; covered++)
		pd_maps_drop(covered->maps);
	change.adds = false;
	if (last > first)
		next = change_node(next, last->maps, change);
	size_t count = (size_t)(next - changed), later = (size_t)(end - last - 1);

	memmove(first + count, last + 1, later * sizeof(*first));
	memcpy(first, changed, count * sizeof(*first));
	inner->node.count = (u16)(first + count + later - inner->branches);
}

/* Trades a share in @node for what becomes of it: two nodes at the most. */
static struct branch *change_node(struct branch *out, struct pd_maps *node, struct change change)
{
	if (!node || !node->height)
		return change_leaf(out, (struct leaf *)node, change);
	struct inner *inner = own((struct inner *)node, change.job);

	if (inner)
		change_branches(inner, change);
	if (!inner || !inner->node.count) {
		pd_free(inner);
		return out;
	}
	*out++ = (struct branch){ inner->branches->start, &inner->node };
	if (inner->node.count <= WIDEST)
		return out;
	inner->node.count = WIDEST / 2 + 1;
	return put_inner(out, inner->branches + inner->node.count, WIDEST / 2, change.job);
}

bool pd_maps_insert(struct pd_maps **maps, struct pd_mapping mapping, struct pd_job *job)
{
	struct branch halves[2] = { 0 }, root = { 0 };

	if (mapping.end <= mapping.start)
		return true;
	if (change_node(halves, *maps, (struct change){ mapping, true, job }) == halves + 2)
		put_inner(&root, halves, 2, job);
	else
		root = halves[0];
	*maps = root.maps;
	return !pd_failed(job);
}
