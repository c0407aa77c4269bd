#include "writers/tables/tree_drawing.h"

#define INDENT 3

bool pd_tree_drawing_start(struct pd_tree_drawing *drawing, const struct pd_table *calls,
			   size_t first, size_t end)
{
	size_t count = end - first;
	/* The latest node at each depth, plus one, under the current parent. */
	PD_AUTO_FREE size_t *latest = pd_alloc(count + 1, sizeof(*latest), drawing->job);

	drawing->nodes = pd_alloc(count, sizeof(*drawing->nodes), drawing->job);
	for (size_t i = 0; latest && drawing->nodes && i < count; i++) {
		size_t depth = (size_t)pd_table_cell(calls, first + i, PD_CALL_DEPTH).number;

		drawing->nodes[i] = (struct pd_drawn_node){ depth, latest[depth], true };
		if (latest[depth])
			drawing->nodes[latest[depth] - 1] =
				(struct pd_drawn_node){ depth, true, false };
		latest[depth] = i + 1;
		latest[depth + 1] = 0;
	}
	return latest && drawing->nodes;
}

bool pd_tree_drawing_next(struct pd_tree_drawing *drawing)
{
	const struct pd_drawn_node *node = &drawing->nodes[drawing->next++];

	while (drawing->forks.count &&
	       drawing->forks.items[drawing->forks.count - 1]->depth >= node->depth)
		drawing->forks.count--;
	if (node->is_in_fork && !pd_push(&drawing->forks, node, drawing->job))
		return false;
	size_t count = drawing->forks.count,
	       shown = drawing->most_width ? PD_MIN(count, drawing->most_width / INDENT) : count;

	drawing->line.count = 0;
	drawing->width = INDENT * shown;
	for (size_t i = count - shown; i < count; i++) {
		const struct pd_drawn_node *fork = drawing->forks.items[i];
		const char *own = fork->is_last ? "└─ " : "├─ ",
			   *passing = fork->is_last ? "   " : "│  ";

		pd_buffer_append(&drawing->line, pd_span_of(fork == node ? own : passing),
				 drawing->job);
	}
	return !pd_failed(drawing->job);
}

void pd_tree_drawing_free(struct pd_tree_drawing *drawing)
{
	pd_buffer_free(&drawing->line);
	pd_free(drawing->nodes);
	pd_free(drawing->forks.items);
}
