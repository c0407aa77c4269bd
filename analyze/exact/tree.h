/* The fields of one record as a tree, under the names that the dump gives them. */
#pragma once

#include "format/layout/walk.h"

#define PD_FIELD_TREE_DEPTH 8

/* Nodes lie in the order of a walk; a list's or group's children follow it. */
struct pd_field_node {
	struct pd_item item;
	size_t end; /* the index after its last descendant */
};

/* The sink of a walk. It starts zeroed but for @job, and node 0 is the record. */
struct pd_field_tree {
	struct pd_walk_end sink;
	struct pd_job *job;
	PD_VECTOR(struct pd_field_node) nodes;
	size_t open[PD_FIELD_TREE_DEPTH], depth;
};

/* Empties the tree and returns a walk into it, which a pd_walk_end() must finish. */
struct pd_walk pd_field_tree_start(struct pd_field_tree *tree);

static inline bool pd_field_has_children(const struct pd_item *item)
{
	return item->kind == PD_ITEM_LIST || item->kind == PD_ITEM_GROUP;
}
