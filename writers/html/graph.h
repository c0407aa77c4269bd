/*
 * What a flame graph draws: stacks merged by name rather than by address, with the two sides of a
 * comparison in one tree, and cut down to a size that a browser shows at once.
 */
#pragma once

#include "format/model/stack_tree.h"

/* The page knows these by number. */
enum pd_label_kind {
	PD_LABEL_THREAD,
	PD_LABEL_PROGRAM,
	PD_LABEL_LIBRARY,
	PD_LABEL_KERNEL,
	PD_LABEL_JIT,
	PD_LABEL_UNNAMED,
	PD_LABEL_FOLDED, /* stands for the calls that were cut out */
};

struct pd_label {
	const struct pd_name *name, *dso; /* the latter may be empty */
	enum pd_label_kind kind;
	bool inlined;
};

enum pd_side {
	PD_SIDE_NEW,
	PD_SIDE_BASE,
	PD_SIDE_COUNT
};

struct pd_cost {
	u64 samples, period;
};

struct pd_graph_node {
	u32 parent;			    /* which comes earlier; PD_NO_NODE in a root */
	u32 label;			    /* none in a root */
	struct pd_cost self[PD_SIDE_COUNT]; /* of the stacks that end here */
};

struct pd_graph_nodes {
	struct pd_graph_node *items;
	size_t count, capacity;
	struct pd_hash by_parent_and_label;
};

struct pd_graph {
	struct pd_error *error;
	bool is_comparison;
	PD_VECTOR(struct pd_event_pair) events; /* the first nodes are their roots */
	PD_VECTOR(struct pd_label) labels;
	struct pd_graph_nodes nodes;
	double folded_below; /* the share of its event that a call needed to stay; 0 if all did */
	struct pd_names names;
	struct pd_hash labels_by_name;
};

/* @graph starts zeroed, and needs freeing also after a failure. */
bool pd_graph_build(struct pd_graph *graph, const struct pd_stack_tree *tree,
		    struct pd_error *error);
void pd_graph_free(struct pd_graph *graph);
