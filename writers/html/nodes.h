/* A forest of labelled calls with their cost, and the way to make it smaller. */
#pragma once

#include "format/model/stack_tree.h"

#define PD_GRAPH_NODE_BUDGET 100000

enum pd_side {
	PD_SIDE_NEW,
	PD_SIDE_BASE,
	PD_SIDE_COUNT
};

struct pd_graph_cost {
	u64 samples, period;
};

struct pd_graph_node {
	u32 parent;				  /* which comes earlier; PD_NO_NODE in a root */
	u32 label;				  /* none in a root */
	struct pd_graph_cost self[PD_SIDE_COUNT]; /* of the stacks that end here */
};

/* It starts zeroed. The roots come first. */
struct pd_graph_nodes {
	struct pd_graph_node *items;
	size_t count, capacity;
	struct pd_hash by_parent_and_label;
};

static inline void pd_graph_cost_add(struct pd_graph_cost *sum, struct pd_graph_cost cost)
{
	sum->samples += cost.samples;
	pd_add_capped(&sum->period, cost.period);
}

bool pd_graph_add_roots(struct pd_graph_nodes *nodes, size_t count, struct pd_job *job);
/* Finds or adds it. PD_NO_NODE after a failure, and for a @parent that is. */
u32 pd_graph_child(struct pd_graph_nodes *nodes, u32 parent, u32 label, struct pd_job *job);
void pd_graph_nodes_free(struct pd_graph_nodes *nodes);

/*
 * Cuts out rare calls until the budget is met, and sets *@share to the part of its root that a
 * call needed to stay. A stack that is cut keeps its last frame, below one with @gap_label, so
 * that every function still has all of its own cost.
 */
bool pd_graph_fold(struct pd_graph_nodes *nodes, u32 gap_label, double *share, struct pd_job *job);
