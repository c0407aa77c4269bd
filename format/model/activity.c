#include "format/model/activity.h"

static int compare_cells(const void *first, const void *second)
{
	const struct pd_cell *a = first, *b = second;

	return PD_COMPARE(a->track, b->track) ?: PD_COMPARE(a->time, b->time) ?:
						 PD_COMPARE(a->stack, b->stack);
}

void pd_merge_cells(pd_cells *cells, u64 width)
{
	size_t count = 0;

	pd_for_each(cell, cells)
		if (cell->time != PD_NO_TIME)
			cell->time -= cell->time % width;
	if (cells->count)
		qsort(cells->items, cells->count, sizeof(*cells->items), compare_cells);
	pd_for_each(cell, cells) {
		if (count && !compare_cells(&cells->items[count - 1], cell))
			pd_cost_add(&cells->items[count - 1].cost, cell->cost);
		else
			cells->items[count++] = *cell;
	}
	cells->count = count;
}
