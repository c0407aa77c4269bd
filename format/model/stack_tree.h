/*
 * Call stacks, added up. Stacks that begin alike share nodes, so a tree's size follows the distinct
 * stacks and not the samples. Nodes are in order of first appearance, so each comes after its
 * parent: a loop forwards goes from callers to callees, and one backwards sums up subtrees.
 */
#pragma once

#include "format/model/activity.h"

#define PD_NO_NODE UINT32_MAX

struct pd_stack_node {
	u32 parent; /* PD_NO_NODE in a root */
	u32 label;  /* what tells it from its siblings; the tree's owner says what that means */
	u32 root;   /* the label of its root */
	u32 depth;  /* 0 in a root */
};

enum pd_side {
	PD_SIDE_NEW,
	PD_SIDE_BASE,
};

/* It starts zeroed but for @has_base. */
struct pd_stack_tree {
	bool has_base; /* it is a comparison, with a cost for each side */
	PD_VECTOR(struct pd_stack_node) nodes;
	PD_VECTOR(struct pd_cost) costs;
	u32 *slots; /* an open hash table of nodes plus one, by parent and label */
	size_t slot_count;
};

/* These find or add a node. PD_NO_NODE after a failure, and for a @parent that is. */
u32 pd_stack_root(struct pd_stack_tree *tree, u32 label, struct pd_job *job);
u32 pd_stack_child(struct pd_stack_tree *tree, u32 parent, u32 label, struct pd_job *job);
void pd_stack_tree_free(struct pd_stack_tree *tree);

static inline unsigned pd_stack_sides(const struct pd_stack_tree *tree)
{
	return 1 + tree->has_base;
}

/* Of the stacks that end at @node, by enum pd_side. */
static inline struct pd_cost *pd_stack_costs(const struct pd_stack_tree *tree, u32 node)
{
	return tree->costs.items + (size_t)node * pd_stack_sides(tree);
}

/* Each event and thread name has a root of its own. */
struct pd_stack_owner {
	const struct pd_event *event;
	const struct pd_name *comm; /* or NULL */
};

/* Two events that a comparison sets side by side. */
struct pd_event_pair {
	const struct pd_event *base, *event;
};

/* A whole stack, outermost first. Where stacks share little, it is a tenth of their nodes' size. */
struct pd_chain {
	const u32 *frames;
	u32 depth;
};

/* The stacks of a capture, valid while that is. It starts zeroed but for @by_function. */
struct pd_stacks {
	bool by_function; /* frames lose their addresses and lines, which leaves far fewer */
	const struct pd_capture *capture;
	PD_VECTOR(struct pd_frame) frames;
	struct pd_arena arena; /* for chains, and the frames' own copies of symbols and lines */

	/* From the stack collector. Labels index @owners in a root, and @frames elsewhere. */
	struct pd_stack_tree tree;
	PD_VECTOR(struct pd_stack_owner) owners;

	/* From the activity collector, whose cells index @chains. */
	PD_VECTOR(struct pd_chain) chains;
	struct pd_activity activity;

	/* In a comparison: the other capture's stacks, which stay their maker's to free. */
	const struct pd_stacks *base;
	PD_VECTOR(struct pd_event_pair) pairs;
};

void pd_stacks_free(struct pd_stacks *stacks);

/* NULL for a root. */
static inline const struct pd_frame *pd_stack_frame(const struct pd_stacks *stacks,
						    const struct pd_stack_node *node)
{
	return node->depth ? &stacks->frames.items[node->label] : NULL;
}
