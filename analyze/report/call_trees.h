/* The call trees under the rows of a profile. */
#pragma once

#include "analyze/report/hists.h"
#include "format/model/stack_tree.h"

/* A function, and the row whose tree may start at it. */
struct pd_call_label {
	const struct pd_row *row; /* or NULL */
	u32 function;
};

struct pd_call_links {
	u32 first_child, next_sibling;
	u32 earlier_start; /* of the tree of the same row */
};

struct pd_function {
	struct pd_value symbol, dso;
};

/*
 * All stacks go into one tree, in the order to show them. A row's own tree is made at the end, from
 * the nodes where that row first appears on a stack. It starts zeroed but for the first three.
 */
struct pd_call_trees {
	struct pd_job *job;
	bool callers_first;
	double limit; /* in percent of the event's period */

	struct pd_stack_tree tree;
	PD_VECTOR(struct pd_function) functions;
	PD_VECTOR(struct pd_call_label) labels;
	struct pd_hash functions_by_name, labels_by_row; /* indices plus one */
	struct pd_hash last_starts;			 /* nodes, by row */
	PD_VECTOR(struct pd_call_links) links;		 /* by node */
	bool is_summed;
};

/* Adds the stack of @sample under @row alone. */
bool pd_call_trees_add_own(struct pd_call_trees *trees, const struct pd_sample *sample,
			   const struct pd_row *row);
/* Adds it under the row of each frame. @rows has NULL for a frame that starts no tree. */
bool pd_call_trees_add_all(struct pd_call_trees *trees, const struct pd_sample *sample,
			   const struct pd_row *const *rows);
/* Appends the tree of @row, which is the main table's row @index, to @calls. */
bool pd_call_trees_tabulate(struct pd_call_trees *trees, const struct pd_row *row, size_t index,
			    u64 total, struct pd_table *calls);
void pd_call_trees_free(struct pd_call_trees *trees);

extern const struct pd_column pd_call_columns[];
