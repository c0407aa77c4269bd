#include "writers/html/fold.h"

#define LEAST_FOLDED_SHARE (1.0 / (1 << 20))
#define MOST_FOLDED_SHARE (1.0 / (1 << 10)) /* about a pixel: more would change the picture */

struct standing {
	double total[PD_SIDE_BASE + 1]; /* with all that it calls */
	u32 place; /* among those kept: its own, or that of its nearest caller that stays */
};

struct folding {
	const struct pd_stack_tree *whole;
	struct standing *standings; /* of each of its nodes */
	struct pd_stack_tree kept;
	double share;
	u32 gap_label;
	struct pd_job *job;
};

static void sum_up(const struct pd_stack_tree *tree, struct standing *standings)
{
	for (u32 i = (u32)tree->nodes.count; i--;) {
		const struct pd_stack_node *node = &tree->nodes.items[i];

		for (unsigned side = 0; side < pd_stack_sides(tree); side++) {
			standings[i].total[side] += (double)pd_stack_costs(tree, i)[side].period;
			if (node->depth)
				standings[node->parent].total[side] += standings[i].total[side];
		}
	}
}

/* Where the node's own cost goes; PD_NO_NODE if it has none, and does not stay. */
static u32 fold_node(struct folding *folding, u32 index)
{
	const struct pd_stack_node *node = &folding->whole->nodes.items[index];
	struct standing *standings = folding->standings, *own = &standings[index];
	bool has_cost = false;

	if (!node->depth)
		return own->place = pd_stack_root(&folding->kept, node->label, folding->job);
	own->place = standings[node->parent].place;
	for (unsigned side = 0; side < pd_stack_sides(folding->whole); side++) {
		if (own->total[side] > standings[node->root].total[side] * folding->share)
			return own->place = pd_stack_child(&folding->kept, own->place, node->label,
							   folding->job);
		has_cost |= pd_stack_costs(folding->whole, index)[side].samples != 0;
	}
	if (!has_cost)
		return PD_NO_NODE;
	u32 gap = pd_stack_child(&folding->kept, own->place, folding->gap_label, folding->job);

	return pd_stack_child(&folding->kept, gap, node->label, folding->job);
}

static bool fold(struct folding *folding)
{
	pd_stack_tree_free(&folding->kept);
	for (u32 i = 0; i < folding->whole->nodes.count && !pd_failed(folding->job); i++) {
		u32 place = fold_node(folding, i);

		for (unsigned side = 0;
		     place != PD_NO_NODE && side < pd_stack_sides(folding->whole); side++)
			pd_cost_add(&pd_stack_costs(&folding->kept, place)[side],
				    pd_stack_costs(folding->whole, i)[side]);
	}
	return !pd_failed(folding->job);
}

bool pd_fold_rare_calls(struct pd_stack_tree *tree, u32 gap_label, double *share,
			struct pd_job *job)
{
	PD_AUTO_FREE struct standing *standings =
		pd_alloc(tree->nodes.count, sizeof(*standings), job);
	struct folding folding = { .whole = tree,
				   .standings = standings,
				   .kept.has_base = tree->has_base,
				   .share = LEAST_FOLDED_SHARE,
				   .gap_label = gap_label,
				   .job = job };

	if (!standings)
		return false;
	sum_up(tree, standings);
	while (fold(&folding) && folding.kept.nodes.count > PD_GRAPH_NODE_LIMIT &&
	       folding.share < MOST_FOLDED_SHARE)
		folding.share *= 4;
	pd_stack_tree_free(tree);
	*tree = folding.kept;
	*share = folding.share;
	return !pd_failed(job);
}
