/* Making a flame graph small enough for a browser to show at once. */
#pragma once

#include "format/model/stack_tree.h"

#define PD_GRAPH_NODE_LIMIT 100000

/*
 * Cuts out rare calls until the limit is met, and sets *@share to the part of its root that a
 * call needed to stay. A stack that is cut keeps its last frame, below one with @gap_label, so
 * that every function still has all of its own cost. Each root's label must be its index.
 */
bool pd_fold_rare_calls(struct pd_stack_tree *tree, u32 gap_label, double *share,
			struct pd_job *job);
