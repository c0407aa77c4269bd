/*
 * Call stacks, added up. Stacks that begin alike share nodes, so a tree's size follows the distinct
 * stacks and not the samples. Nodes are in order of first appearance, so each comes after its
 * parent: a loop forwards goes from callers to callees, and one backwards sums up subtrees.
 */
#pragma once

#include "format/model/chains.h"

struct pd_stack_node {
	u32 parent; /* PD_NO_NODE in a root */
	u32 label;  /* what tells it from its siblings; the tree's owner says what that means */
};

/* It starts zeroed. */
struct pd_stack_tree {
	PD_VECTOR(struct pd_stack_node) nodes;
	PD_VECTOR(struct pd_cost) costs;
	struct pd_slots slots; /* by parent and label */
};

/* These find or add a node. PD_NO_NODE after a failure, and for a @parent that is. */
u32 pd_stack_root(struct pd_stack_tree *tree, u32 label, struct pd_job *job);
u32 pd_stack_child(struct pd_stack_tree *tree, u32 parent, u32 label, struct pd_job *job);
void pd_stack_tree_free(struct pd_stack_tree *tree);

/* Of the stacks that end at @node. */
static inline struct pd_cost *pd_stack_cost(const struct pd_stack_tree *tree, u32 node)
{
	return &tree->costs.items[node];
}
