/*
 * Call stacks, added up. Stacks that begin alike share nodes, so its size follows the distinct
 * stacks and not the samples. Everything is in order of first appearance, so a node comes after
 * its parent: a loop forwards goes from callers to callees, and one backwards sums up subtrees.
 */
#pragma once

#include "format/model/sample.h"

#define PD_NO_NODE UINT32_MAX

/* Each event and thread name has a root of its own. */
struct pd_stack_root {
	const struct pd_event *event;
	const struct pd_name *comm; /* or NULL */
};

struct pd_stack_node {
	u32 parent;	     /* its caller or its root; PD_NO_NODE in a root */
	u32 root;	     /* an index into roots */
	u32 frame;	     /* an index into frames; a root has none */
	u32 depth;	     /* in frames: 0 in a root */
	u64 samples, period; /* of the stacks that end here; in a root, of those without frames */
};

/* Two events that a comparison sets side by side. */
struct pd_event_pair {
	const struct pd_event *base, *event;
};

/* It starts zeroed, and is valid while its capture is. */
struct pd_stack_tree {
	bool by_function; /* frames lose their addresses and lines, which leaves far fewer */
	PD_VECTOR(struct pd_stack_root) roots;
	PD_VECTOR(struct pd_stack_node) nodes;
	PD_VECTOR(struct pd_frame) frames; /* each distinct one once */

	/* In a comparison: the other capture's stacks, which stay their maker's to free. */
	const struct pd_stack_tree *base;
	PD_VECTOR(struct pd_event_pair) pairs;

	struct pd_hash roots_by_comm, frames_by_hash;
	u32 *children; /* an open hash table of nodes by parent and frame; 0 is a free slot */
	size_t child_capacity;
	struct pd_arena arena;
};

/* Adds the sample's callchain under its event and thread name. */
bool pd_stack_tree_add(struct pd_stack_tree *tree, const struct pd_sample *sample);
void pd_stack_tree_free(struct pd_stack_tree *tree);

/* NULL for a root. */
static inline const struct pd_frame *pd_stack_frame(const struct pd_stack_tree *tree,
						    const struct pd_stack_node *node)
{
	return node->depth ? &tree->frames.items[node->frame] : NULL;
}

/* Not for a root. */
static inline const struct pd_stack_node *pd_stack_parent(const struct pd_stack_tree *tree,
							  const struct pd_stack_node *node)
{
	return &tree->nodes.items[node->parent];
}
