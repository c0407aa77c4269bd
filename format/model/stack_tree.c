#include "format/model/stack_tree.h"

/* The slot that has the node, or the free one where it belongs. */
static inline u32 *slot_of(const struct pd_stack_tree *tree, u32 parent, u32 label)
{
	for (size_t at = (size_t)pd_hash_words(parent, label);; at++) {
		u32 *slot = &tree->slots[at & (tree->slot_count - 1)];

		if (!*slot || (tree->nodes.items[*slot - 1].parent == parent &&
			       tree->nodes.items[*slot - 1].label == label))
			return slot;
	}
}

static bool add_slots(struct pd_stack_tree *tree, struct pd_job *job)
{
	size_t count = PD_MAX(2 * tree->slot_count, 256);

	if (tree->nodes.count >= PD_NO_NODE / 4)
		return pd_fail(job, PD_BAD_INPUT,
			       "there are more distinct calls than the limit of 2^30");
	u32 *slots = pd_alloc(count, sizeof(*slots), job);

	if (!slots)
		return false;
	pd_free(tree->slots);
	tree->slots = slots;
	tree->slot_count = count;
	pd_for_each(node, &tree->nodes)
		*slot_of(tree, node->parent, node->label) = (u32)(node - tree->nodes.items) + 1;
	return true;
}

static u32 find_or_add(struct pd_stack_tree *tree, u32 parent, u32 label, struct pd_job *job)
{
	if (tree->nodes.count >= tree->slot_count / 2 && !add_slots(tree, job))
		return PD_NO_NODE;
	u32 *slot = slot_of(tree, parent, label);
	struct pd_stack_node node = { .parent = parent, .label = label };

	if (*slot)
		return *slot - 1;
	if (!pd_push(&tree->costs, (struct pd_cost){ 0 }, job) || !pd_push(&tree->nodes, node, job))
		return PD_NO_NODE;
	*slot = (u32)tree->nodes.count;
	return *slot - 1;
}

u32 pd_stack_root(struct pd_stack_tree *tree, u32 label, struct pd_job *job)
{
	return find_or_add(tree, PD_NO_NODE, label, job);
}

u32 pd_stack_child(struct pd_stack_tree *tree, u32 parent, u32 label, struct pd_job *job)
{
	return parent == PD_NO_NODE ? PD_NO_NODE : find_or_add(tree, parent, label, job);
}

void pd_stack_tree_free(struct pd_stack_tree *tree)
{
	pd_free(tree->nodes.items);
	pd_free(tree->costs.items);
	pd_free(tree->slots);
	*tree = (struct pd_stack_tree){ 0 };
}
