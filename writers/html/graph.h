/*
 * What a flame graph draws: stacks merged by name rather than by address, with the two sides of a
 * comparison in one tree, and cut down to a size that a browser shows at once.
 */
#pragma once

#include "writers/html/fold.h"
#include "writers/writer.h"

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

struct pd_graph_label {
	const struct pd_name *name, *dso; /* the latter may be empty */
	enum pd_label_kind kind;
	bool inlined;
};

struct pd_graph {
	struct pd_job *job;

	PD_VECTOR(struct pd_event_pair) events; /* the first nodes are their roots */
	PD_VECTOR(struct pd_graph_label) labels;
	struct pd_stack_tree tree;
	double folded_below; /* the share of its event that a call needed to stay; 0 if all did */

	struct pd_hash labels_by_name;
};

/* @graph starts zeroed, and needs freeing also after a failure. */
bool pd_graph_build(struct pd_graph *graph, const struct pd_stacks *stacks, struct pd_job *job);
void pd_graph_free(struct pd_graph *graph);

/* Writes the JSON that page/types.d.ts describes. It has no '<', so it cannot end its element. */
bool pd_html_write_data(struct pd_output *output, const struct pd_document *document);
