#include "format/model/stack_tree.h"

static u32 find_or_add(struct pd_stack_tree *tree, u32 parent, u32 label, struct pd_job *job)
{
	struct pd_slots *slots = &tree->slots;
	struct pd_stack_node node = { .parent = parent, .label = label };
	u32 hash = (u32)pd_hash_words(parent, label);
	struct pd_slot *slot;

	if (!pd_slots_make_room(slots, job))
		return PD_NO_NODE;
	pd_for_each_slot(slot, slots, hash) {
		const struct pd_stack_node *known = &tree->nodes.items[slot->number - 1];

		if (known->parent == parent && known->label == label)
			return slot->number - 1;
	}
	if (!pd_push(&tree->costs, (struct pd_cost){ 0 }, job) || !pd_push(&tree->nodes, node, job))
		return PD_NO_NODE;
	return pd_fill_slot(slots, slot, hash);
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
	pd_free(tree->slots.items);
	*tree = (struct pd_stack_tree){ 0 };
}
