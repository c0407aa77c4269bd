/*
 * What a page holds of a profile: as much as a browser opens at once. Whatever is merged to get
 * there can no longer be selected, so the own costs in every selection that remains are exact.
 */
#pragma once

#include "writers/html/fold.h"

struct pd_graph {
	struct pd_profile profile;
	struct pd_calls calls;

	double least_thread; /* the weight that a thread's key needs, or else it is absent */
	bool has_rare_threads;
	PD_VECTOR(struct pd_page_track) tracks;
	u64 width;	/* of a slice, in nanoseconds */
	pd_cells cells; /* merged; their stacks are nodes of the tree */
	/*
	 * What cuts take from the cost of a function with its callees. A track here is twice an
	 * event plus a side, and a stack is a function's label.
	 */
	pd_cells cut_costs;
};

/* @graph starts zeroed, and needs freeing also after a failure. */
bool pd_graph_build(struct pd_graph *graph, const struct pd_document *document);
void pd_graph_free(struct pd_graph *graph);
