/* The calls that a page keeps: a tree of bounded size, with a node for each stack to end at. */
#pragma once

#include "format/model/stack_tree.h"
#include "writers/html/profile.h"

/* The first labels of every tree. */
enum {
	PD_RARE_CALLS,
	PD_RARE_FUNCTIONS,
	PD_RARE_INLINED,
	PD_FIXED_LABELS,
};

/* What lies below a weight is merged, and nothing is where that is 0. */
struct pd_calls {
	const struct pd_profile *profile;
	double *function_weights; /* by label, with all that they call */

	double least_function; /* the others are PD_RARE_FUNCTIONS or PD_RARE_INLINED */
	double least_address;
	size_t address_count;
	PD_VECTOR(struct pd_page_label) labels;
	u32 *kept_labels; /* by the profile's; PD_NO_NODE for a rare address, which just goes */
	bool has_rare_functions;

	/* A stack is cut at its first lighter call, and keeps its own function below the gap. */
	double least_call;
	struct pd_stack_tree tree; /* node 0 is the root; it has no costs */
	struct pd_stack_place {
		u32 node, depth;
		u32 kept, resumed; /* the frames from the one up to the other were cut out */
	} * places;		   /* by stack */
	bool has_cuts;
	PD_VECTOR(u32) open; /* the stacks that have not yet reached their nodes */
};

/* @calls starts zeroed, and needs freeing also after a failure. */
bool pd_calls_init(struct pd_calls *calls, const struct pd_profile *profile);
/* Makes the labels and the tree, with greater least weights if they would be too large. */
bool pd_calls_fold(struct pd_calls *calls);
void pd_calls_free(struct pd_calls *calls);

static inline u32 pd_kept_label(const struct pd_calls *calls, u32 stack, u32 depth)
{
	return calls->kept_labels[pd_label_at(&calls->profile->stacks.items[stack], depth)];
}
