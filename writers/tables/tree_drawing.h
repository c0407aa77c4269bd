/* The lines that lead to a call tree's nodes. Only a fork indents, so deep stacks stay narrow. */
#pragma once

#include "format/model/table.h"

/* It starts zeroed but for the first two. */
struct pd_tree_drawing {
	struct pd_job *job;
	size_t most_width;     /* 0 if there is no limit; past it the outer lines are left out */
	struct pd_buffer line; /* for the current node */
	size_t width;	       /* of that */

	struct pd_drawn_node {
		size_t depth;
		bool is_in_fork, is_last;
	} * nodes;
	size_t next;
	PD_VECTOR(const struct pd_drawn_node *)
	forks; /* the branches that lead to the current node */
};

/* For the rows of @calls from @first to @end. */
bool pd_tree_drawing_start(struct pd_tree_drawing *drawing, const struct pd_table *calls,
			   size_t first, size_t end);
/* Sets the line of the next node. */
bool pd_tree_drawing_next(struct pd_tree_drawing *drawing);
void pd_tree_drawing_free(struct pd_tree_drawing *drawing);
