/*
 * A treap: a search tree by start address and a heap by priority, which keeps it shallow. Each node
 * has a run of neighbouring mappings, which takes about half the memory of a node for each.
 */
#include "convert/resolve/maps.h"

#define LONGEST_RUN 32

/* By address. It never changes, so the copies of a node share it. */
struct run {
	u32 owners;
	struct pd_mapping mappings[];
};

struct pd_maps {
	u64 start; /* of its first mapping */
	struct pd_maps *lower, *higher;
	struct run *run;
	u32 count; /* of its mappings */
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
	if (!--maps->run->owners)
		pd_free(maps->run);
	pd_free(maps);
}

static const struct pd_maps *node_at_or_before(const struct pd_maps *maps, u64 address)
{
	const struct pd_maps *found = NULL;

	while (maps) {
		bool fits = maps->start <= address;

		found = fits ? maps : found;
		maps = fits ? maps->higher : maps->lower;
	}
	return found;
}

static const struct pd_maps *lowest_node(const struct pd_maps *maps)
{
	while (maps && maps->lower)
		maps = maps->lower;
	return maps;
}

const struct pd_mapping *pd_maps_at_or_before(const struct pd_maps *maps, u64 address)
{
	const struct pd_maps *node = node_at_or_before(maps, address);

	if (!node)
		return NULL;
	const struct pd_mapping *found = node->run->mappings;

	pd_prefetch(found, node->count * sizeof(*found), 0);
	for (size_t left = node->count; left > 1; left -= left / 2)
		found += found[left / 2].start <= address ? left / 2 : 0;
	return found;
}

static struct pd_maps *new_node(const struct pd_mapping *mappings, size_t count, struct pd_job *job)
{
	struct run *run = pd_alloc(1, sizeof(*run) + count * sizeof(*mappings), job);
	struct pd_maps *node = run ? pd_new(struct pd_maps, job) : NULL;

	if (!node) {
		pd_free(run);
		return NULL;
	}
	*run = (struct run){ .owners = 1 };
	memcpy(run->mappings, mappings, count * sizeof(*mappings));
	/* The node's own address is something that no capture can choose. */
	*node = (struct pd_maps){ .start = mappings->start,
				  .run = run,
				  .count = (u32)count,
				  .priority = (u32)pd_hash_words(mappings->start, (uintptr_t)node),
				  .owners = 1 };
	return node;
}

/* Trades a share in @node for a node that may be changed. */
static struct pd_maps *own(struct pd_maps *node, struct pd_job *job)
{
	if (!node || node->owners == 1)
		return node;
	struct pd_maps *copy = pd_new(struct pd_maps, job);

	node->owners--;
	if (!copy)
		return NULL;
	*copy = *node;
	copy->owners = 1;
	copy->run->owners++;
	pd_maps_share(copy->lower);
	pd_maps_share(copy->higher);
	return copy;
}

/* Into the runs that start before @address and the rest. */
static void split(struct pd_maps *tree, u64 address, struct pd_maps **before, struct pd_maps **rest,
		  struct pd_job *job)
{
	while ((tree = own(tree, job))) {
		if (tree->start < address) {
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

/* Copies what @node, which may be NULL, has between two addresses. Returns the place after that. */
static struct pd_mapping *copy_between(struct pd_mapping *out, const struct pd_maps *node,
				       u64 start, u64 end)
{
	for (size_t i = 0; node && i < node->count; i++) {
		struct pd_mapping whole = node->run->mappings[i], part = whole;

		part.start = PD_MAX(whole.start, start);
		part.end = PD_MIN(whole.end, end);
		part.offset += part.start - whole.start;
		if (part.start < part.end)
			*out++ = part;
	}
	return out;
}

/* What is left of the runs of @touched around @mapping, and that itself, as new runs. */
static struct pd_maps *rebuild(const struct pd_maps *touched, struct pd_mapping mapping,
			       struct pd_job *job)
{
	struct pd_mapping all[2 * LONGEST_RUN + 1];
	struct pd_mapping *next = copy_between(all, lowest_node(touched), 0, mapping.start);
	struct pd_maps *rebuilt = NULL;

	*next++ = mapping;
	next = copy_between(next, node_at_or_before(touched, UINT64_MAX), mapping.end, UINT64_MAX);
	size_t count = (size_t)(next - all), runs = (count + LONGEST_RUN - 1) / LONGEST_RUN;

	for (size_t i = 0; i < runs; i++) {
		size_t first = count * i / runs, end = count * (i + 1) / runs;

		rebuilt = join(rebuilt, new_node(all + first, end - first, job), job);
	}
	return rebuilt;
}

bool pd_maps_insert(struct pd_maps **maps, struct pd_mapping mapping, struct pd_job *job)
{
	if (mapping.end <= mapping.start)
		return true;
	/* It joins the run before it, or else the first. */
	const struct pd_maps *host = node_at_or_before(*maps, mapping.start) ?: lowest_node(*maps);
	u64 start = host ? host->start : mapping.start;
	struct pd_maps *before, *touched, *after;

	split(*maps, start, &before, &after, job);
	split(after, PD_MAX(mapping.end, start + 1), &touched, &after, job);
	*maps = join(join(before, rebuild(touched, mapping, job), job), after, job);
	pd_maps_drop(touched);
	return !pd_failed(job);
}
