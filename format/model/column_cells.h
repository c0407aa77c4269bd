/* The cells of one column. In a long table most repeat the one above, and take a bit each. */
#pragma once

#include "format/model/value.h"

#define PD_CELLS_IN_BLOCK 64

struct pd_cell_block {
	u64 changes;   /* a bit for each of its rows that has a new value */
	size_t before; /* how many values came earlier */
};

/* It starts zeroed. */
struct pd_column_cells {
	PD_VECTOR(struct pd_value) values;
	PD_VECTOR(struct pd_cell_block) blocks;
};

/* Texts, bytes and lists count as the same only where they lie in the same place. */
static inline bool pd_is_copy_of(struct pd_value value, struct pd_value earlier)
{
	if (value.kind <= PD_NAME)
		return pd_is_same_value(value, earlier);
	return value.kind == earlier.kind && value.size == earlier.size &&
	       value.bytes == earlier.bytes;
}

/* @row is the number of cells that it has so far. */
static inline bool pd_column_add(struct pd_column_cells *cells, size_t row, struct pd_value value,
				 struct pd_job *job)
{
	struct pd_cell_block fresh = { .before = cells->values.count };

	if (row % PD_CELLS_IN_BLOCK == 0 && !pd_push(&cells->blocks, fresh, job))
		return false;
	if (row && pd_is_copy_of(value, cells->values.items[cells->values.count - 1]))
		return true;
	cells->blocks.items[row / PD_CELLS_IN_BLOCK].changes |= PD_BIT(row % PD_CELLS_IN_BLOCK);
	return pd_push(&cells->values, value, job);
}

static inline bool pd_column_changes(const struct pd_column_cells *cells, size_t row)
{
	return cells->blocks.items[row / PD_CELLS_IN_BLOCK].changes &
	       PD_BIT(row % PD_CELLS_IN_BLOCK);
}

static inline struct pd_value pd_column_cell(const struct pd_column_cells *cells, size_t row)
{
	const struct pd_cell_block *block = &cells->blocks.items[row / PD_CELLS_IN_BLOCK];
	u64 so_far = block->changes << (PD_CELLS_IN_BLOCK - 1 - row % PD_CELLS_IN_BLOCK);

	return cells->values.items[block->before + (size_t)__builtin_popcountll(so_far) - 1];
}
