#include "analyze/report/call_trees.h"

#include "format/base/index.h"

const struct pd_column pd_call_columns[] = {
	[PD_CALL_ROW] = { "row", "Row", PD_COLUMN_PLAIN },
	[PD_CALL_DEPTH] = { "depth", "Depth", PD_COLUMN_PLAIN },
	[PD_CALL_SHARE] = { "overhead", "Overhead", PD_COLUMN_SHARE },
	[PD_CALL_SYMBOL] = { "symbol", "Symbol", PD_COLUMN_PLAIN },
	[PD_CALL_DSO] = { "dso", "Shared Object", PD_COLUMN_PLAIN },
	{ "samples", "Samples", PD_COLUMN_COUNT },
	{ "period", "Period", PD_COLUMN_COUNT },
	{ 0 },
};

/* PD_NO_NODE after a failure. */
static u32 label_of(struct pd_call_trees *trees, const struct pd_frame *frame,
		    const struct pd_row *row)
{
	struct pd_function named = { pd_symbol_or_offset(frame), pd_frame_dso(frame) };
	u64 place = pd_name_key(pd_frame_dso(frame).name) << 1 | !frame->symbol;
	const struct pd_function *function =
		pd_find_or_push(&trees->functions, &trees->functions_by_name,
				pd_value_bits(named.symbol), place, named, trees->job);

	if (!function)
		return PD_NO_NODE;
	struct pd_call_label wanted = { row, (u32)(function - trees->functions.items) };
	const struct pd_call_label *label =
		pd_find_or_push(&trees->labels, &trees->labels_by_row, (uintptr_t)row,
				wanted.function, wanted, trees->job);

	return label ? (u32)(label - trees->labels.items) : PD_NO_NODE;
}

static bool link_node(struct pd_call_trees *trees, u32 node, const struct pd_row *row)
{
	struct pd_call_links links = { PD_NO_NODE, PD_NO_NODE, PD_NO_NODE };
	u32 parent = trees->tree.nodes.items[node].parent;
	struct pd_hash_entry *last =
		row ? pd_hash_add(&trees->last_starts, (uintptr_t)row, 0, trees->job) : NULL;

	if (parent != PD_NO_NODE) {
		links.next_sibling = trees->links.items[parent].first_child;
		trees->links.items[parent].first_child = node;
	}
	if (last) {
		links.earlier_start = (u32)last->number - 1;
		last->number = node + 1;
	}
	return !pd_failed(trees->job) && pd_push(&trees->links, links, trees->job);
}

/* @rows is by frame, or else NULL for one row, @own, that starts at the first. */
static bool add_stack(struct pd_call_trees *trees, const struct pd_sample *sample,
		      const struct pd_row *const *rows, const struct pd_row *own)
{
	u32 node = PD_NO_NODE;

	for (size_t step = 0; step < sample->depth; step++) {
		size_t index = trees->callers_first ? sample->depth - 1 - step : step;
		const struct pd_row *row = rows ? rows[index] : step ? NULL : own;
		u32 label = label_of(trees, &pd_callchain(sample)[index], row);

		if (label == PD_NO_NODE)
			return false;
		node = step ? pd_stack_child(&trees->tree, node, label, trees->job)
			    : pd_stack_root(&trees->tree, label, trees->job);
		if (node == PD_NO_NODE ||
		    (node == trees->links.count && !link_node(trees, node, row)))
			return false;
	}
	if (node != PD_NO_NODE)
		pd_cost_add(pd_stack_cost(&trees->tree, node),
			    (struct pd_cost){ 1, sample->period });
	return true;
}

bool pd_call_trees_add_own(struct pd_call_trees *trees, const struct pd_sample *sample,
			   const struct pd_row *row)
{
	return add_stack(trees, sample, NULL, row);
}

bool pd_call_trees_add_all(struct pd_call_trees *trees, const struct pd_sample *sample,
			   const struct pd_row *const *rows)
{
	return add_stack(trees, sample, rows, NULL);
}

/* Nodes of one function at one place in a row's tree, which are shown as one. */
struct branch {
	size_t first, end; /* in the expansion's nodes */
	u32 depth;
	const struct pd_function *function;
	struct pd_cost cost;
};

/* Stacks are too deep for recursion, so the branches that are still to be shown wait here. */
struct expansion {
	const struct pd_call_trees *trees;
	double least_period;
	PD_VECTOR(u32) nodes;
	PD_VECTOR(struct branch) pending; /* the next is last */
};

static u32 function_at(const struct pd_call_trees *trees, u32 node)
{
	return trees->labels.items[trees->tree.nodes.items[node].label].function;
}

static int compare_nodes(const void *first, const void *second, void *trees)
{
	return PD_COMPARE(function_at(trees, *(const u32 *)first),
			  function_at(trees, *(const u32 *)second));
}

/* Functions are in order of first appearance, which settles ties. */
static int compare_branches(const void *first_address, const void *second_address)
{
	const struct branch *first = first_address, *second = second_address;
	int order = PD_COMPARE(first->cost.period, second->cost.period);

	return order ? order : PD_COMPARE(second->function, first->function);
}

/* Makes branches of the nodes from @first on. */
static bool branch_out(struct expansion *expansion, size_t first, u32 depth)
{
	const struct pd_call_trees *trees = expansion->trees;
	size_t before = expansion->pending.count, end = expansion->nodes.count;
	u32 *nodes = expansion->nodes.items;

	if (first < end)
		qsort_r(nodes + first, end - first, sizeof(*nodes), compare_nodes, (void *)trees);
	while (first < end) {
		u32 function = function_at(trees, nodes[first]);
		struct branch branch = {
			first, first, depth, &trees->functions.items[function], { 0 }
		};

		while (branch.end < end && function_at(trees, nodes[branch.end]) == function)
			pd_cost_add(&branch.cost,
				    *pd_stack_cost(&trees->tree, nodes[branch.end++]));
		first = branch.end;
		if ((double)branch.cost.period >= expansion->least_period &&
		    !pd_push(&expansion->pending, branch, trees->job))
			return false;
	}
	if (before < expansion->pending.count)
		qsort(expansion->pending.items + before, expansion->pending.count - before,
		      sizeof(struct branch), compare_branches);
	return !pd_failed(trees->job);
}

static bool go_deeper(struct expansion *expansion, struct branch branch)
{
	const struct pd_call_trees *trees = expansion->trees;
	size_t first = expansion->nodes.count;

	for (size_t i = branch.first; i < branch.end; i++)
		for (u32 child = trees->links.items[expansion->nodes.items[i]].first_child;
		     child != PD_NO_NODE; child = trees->links.items[child].next_sibling)
			if (!pd_push(&expansion->nodes, child, trees->job))
				return false;
	return branch_out(expansion, first, branch.depth + 1);
}

/* From here on a node's cost is that of all the stacks that pass through it. */
static void sum_subtrees(struct pd_call_trees *trees)
{
	const struct pd_stack_tree *tree = &trees->tree;

	for (u32 node = (u32)tree->nodes.count; node--;) {
		u32 parent = tree->nodes.items[node].parent;

		if (parent != PD_NO_NODE)
			pd_cost_add(pd_stack_cost(tree, parent), *pd_stack_cost(tree, node));
	}
	trees->is_summed = true;
}

bool pd_call_trees_tabulate(struct pd_call_trees *trees, const struct pd_row *row, size_t index,
			    u64 total, struct pd_table *calls)
{
	struct expansion expansion = { .trees = trees,
				       .least_period = trees->limit * (double)total / 100 };
	const struct pd_hash_entry *last = pd_hash_find(&trees->last_starts, (uintptr_t)row, 0);

	if (!last || (double)row->cost < expansion.least_period)
		return true;
	if (!trees->is_summed)
		sum_subtrees(trees);
	for (u32 node = (u32)last->number - 1;
	     node != PD_NO_NODE && pd_push(&expansion.nodes, node, trees->job);)
		node = trees->links.items[node].earlier_start;
	for (bool goes_on = branch_out(&expansion, 0, 0); goes_on && expansion.pending.count;) {
		struct branch branch = expansion.pending.items[--expansion.pending.count];
		struct pd_value cells[] = { pd_unsigned(index),
					    pd_unsigned(branch.depth),
					    pd_percent(branch.cost.period, total),
					    branch.function->symbol,
					    branch.function->dso,
					    pd_unsigned(branch.cost.samples),
					    pd_unsigned(branch.cost.period) };

		goes_on =
			pd_table_add_row(calls, cells, trees->job) && go_deeper(&expansion, branch);
	}
	pd_free(expansion.nodes.items);
	pd_free(expansion.pending.items);
	return !pd_failed(trees->job);
}

void pd_call_trees_free(struct pd_call_trees *trees)
{
	pd_stack_tree_free(&trees->tree);
	pd_free(trees->functions.items);
	pd_free(trees->labels.items);
	pd_free(trees->links.items);
	pd_hash_free(&trees->functions_by_name);
	pd_hash_free(&trees->labels_by_row);
	pd_hash_free(&trees->last_starts);
}
