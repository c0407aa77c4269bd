#include "format/model/stack_tree.h"

#include "format/base/allowance.h"

/* Less than a node takes, because real recursion makes more than one for each compressed byte. */
#define BYTES_PER_NODE 16

static const struct pd_name *symbol_name(const struct pd_frame *frame)
{
	return frame->symbol ? frame->symbol->name : NULL;
}

static bool is_same_line(const struct pd_source_line *first, const struct pd_source_line *second)
{
	return first && second ? first->file == second->file && first->line == second->line
			       : first == second;
}

static inline bool is_same_frame(const struct pd_frame *first, const struct pd_frame *second)
{
	return first->ip == second->ip && first->offset == second->offset &&
	       first->dso == second->dso && first->cpumode == second->cpumode &&
	       first->inlined == second->inlined && symbol_name(first) == symbol_name(second) &&
	       is_same_line(first->source, second->source);
}

static inline u64 hash_frame(const struct pd_frame *frame, u32 parent)
{
	u64 place = (uintptr_t)frame->dso + 31 * (u64)(uintptr_t)symbol_name(frame);

	return pd_hash_words(pd_hash_words(frame->ip, frame->offset) + parent, place);
}

static const void *keep(struct pd_stack_tree *tree, const void *item, size_t size,
			struct pd_job *job)
{
	void *copy = item ? pd_arena_alloc(&tree->arena, size, job) : NULL;

	return copy ? memcpy(copy, item, size) : NULL;
}

/* What a sample's frame points at may move or go, so the tree has copies. */
static bool add_frame(struct pd_stack_tree *tree, struct pd_frame frame, struct pd_job *job)
{
	frame.symbol = keep(tree, frame.symbol, sizeof(*frame.symbol), job);
	frame.source = keep(tree, frame.source, sizeof(*frame.source), job);
	return !pd_failed(job) && pd_push(&tree->frames, frame, job);
}

static bool find_frame(struct pd_stack_tree *tree, const struct pd_frame *frame, u32 *index,
		       struct pd_job *job)
{
	for (u64 attempt = 0;; attempt++) {
		struct pd_hash_entry *entry =
			pd_hash_add(&tree->frames_by_hash, hash_frame(frame, 0), attempt, job);

		if (!entry || (!entry->number && !add_frame(tree, *frame, job)))
			return false;
		if (!entry->number)
			entry->number = tree->frames.count;
		*index = (u32)entry->number - 1;
		if (is_same_frame(&tree->frames.items[*index], frame))
			return true;
	}
}

/* The slot that has the child, or the free one where it belongs. */
static inline u32 *child_slot(const struct pd_stack_tree *tree, u32 parent,
			      const struct pd_frame *frame)
{
	for (size_t at = (size_t)hash_frame(frame, parent);; at++) {
		u32 *slot = &tree->children[at & (tree->child_capacity - 1)];
		const struct pd_stack_node *node = &tree->nodes.items[*slot];

		if (!*slot || (node->parent == parent &&
			       is_same_frame(&tree->frames.items[node->frame], frame)))
			return slot;
	}
}

/* Makes room for @more nodes. */
static bool make_room(struct pd_stack_tree *tree, size_t more, struct pd_job *job)
{
	size_t wanted = tree->nodes.count + more, capacity = PD_MAX(tree->child_capacity, 256);

	if (wanted >= PD_NO_NODE / 4)
		return pd_no_memory(job);
	if (!pd_reserve(&tree->nodes, wanted, job))
		return false;
	if (wanted <= tree->child_capacity / 2)
		return true;
	while (wanted > capacity / 2)
		capacity *= 2;
	if (!pd_spend(job, (u64)(capacity - tree->child_capacity) / 2 * BYTES_PER_NODE))
		return false;
	u32 *children = pd_alloc(capacity, sizeof(*children), job);

	if (!children)
		return false;
	free(tree->children);
	tree->children = children;
	tree->child_capacity = capacity;
	pd_for_each(node, &tree->nodes)
		if (node->depth)
			*child_slot(tree, node->parent, pd_stack_frame(tree, node)) =
				(u32)(node - tree->nodes.items);
	return true;
}

static u32 find_root(struct pd_stack_tree *tree, const struct pd_sample *sample)
{
	struct pd_job *job = sample->capture->job;
	struct pd_hash_entry *entry = pd_hash_add(&tree->roots_by_comm, sample->event->index,
						  (uintptr_t)sample->comm, job);

	if (!entry)
		return PD_NO_NODE;
	if (!entry->number) {
		struct pd_stack_root root = { sample->event, sample->comm };

		if (!pd_push(&tree->roots, root, job))
			return PD_NO_NODE;
		tree->nodes.items[tree->nodes.count++] =
			(struct pd_stack_node){ PD_NO_NODE, .root = (u32)tree->roots.count - 1 };
		entry->number = tree->nodes.count;
	}
	return (u32)entry->number - 1;
}

static inline u32 find_child(struct pd_stack_tree *tree, u32 parent, const struct pd_frame *frame,
			     struct pd_job *job)
{
	u32 *slot = child_slot(tree, parent, frame);

	if (*slot)
		return *slot;
	const struct pd_stack_node *caller = &tree->nodes.items[parent];
	struct pd_stack_node node = { parent, caller->root, .depth = caller->depth + 1 };

	if (!find_frame(tree, frame, &node.frame, job))
		return PD_NO_NODE;
	*slot = (u32)tree->nodes.count;
	tree->nodes.items[tree->nodes.count++] = node;
	return *slot;
}

static inline struct pd_frame function_of(const struct pd_frame *frame)
{
	return (struct pd_frame){ .dso = frame->dso,
				  .symbol = frame->symbol,
				  .cpumode = frame->cpumode,
				  .inlined = frame->inlined };
}

bool pd_stack_tree_add(struct pd_stack_tree *tree, const struct pd_sample *sample)
{
	struct pd_job *job = sample->capture->job;

	if (!make_room(tree, sample->depth + 1, job))
		return false;
	u32 node = find_root(tree, sample);

	for (size_t i = sample->depth; i-- && node != PD_NO_NODE;) {
		const struct pd_frame *exact = &sample->callchain[i];
		struct pd_frame frame = tree->by_function ? function_of(exact) : *exact;

		node = find_child(tree, node, &frame, job);
	}
	if (node == PD_NO_NODE)
		return false;
	tree->nodes.items[node].samples++;
	pd_add_capped(&tree->nodes.items[node].period, sample->period);
	return true;
}

void pd_stack_tree_free(struct pd_stack_tree *tree)
{
	free(tree->roots.items);
	free(tree->nodes.items);
	free(tree->frames.items);
	free(tree->pairs.items);
	free(tree->children);
	pd_hash_free(&tree->roots_by_comm);
	pd_hash_free(&tree->frames_by_hash);
	pd_arena_free(&tree->arena);
	*tree = (struct pd_stack_tree){ 0 };
}
