#include "writers/html/nodes.h"

#include "format/base/index.h"

#define LEAST_FOLDED_SHARE (1.0 / (1 << 20))
#define MOST_FOLDED_SHARE (1.0 / (1 << 10)) /* about a pixel: more would change the picture */

bool pd_graph_add_roots(struct pd_graph_nodes *nodes, size_t count, struct pd_job *job)
{
	while (count--)
		if (!pd_push(nodes, (struct pd_graph_node){ .parent = PD_NO_NODE }, job))
			return false;
	return true;
}

u32 pd_graph_child(struct pd_graph_nodes *nodes, u32 parent, u32 label, struct pd_job *job)
{
	if (parent == PD_NO_NODE)
		return PD_NO_NODE;
	struct pd_graph_node fresh = { parent, .label = label };
	const struct pd_graph_node *child =
		pd_find_or_push(nodes, &nodes->by_parent_and_label, parent, label, fresh, job);

	return child ? (u32)(child - nodes->items) : PD_NO_NODE;
}

void pd_graph_nodes_free(struct pd_graph_nodes *nodes)
{
	free(nodes->items);
	pd_hash_free(&nodes->by_parent_and_label);
}

struct standing {
	double total[PD_SIDE_COUNT]; /* with all that it calls */
	u32 root;
	u32 place; /* among those kept: its own, or that of its nearest caller that stays */
};

struct folding {
	const struct pd_graph_nodes *whole;
	struct standing *standings; /* of each of those */
	struct pd_graph_nodes kept;
	double share;
	u32 gap_label;
	struct pd_job *job;
};

static void sum_up(const struct pd_graph_nodes *nodes, struct standing *standings)
{
	for (size_t i = nodes->count; i--;) {
		const struct pd_graph_node *node = &nodes->items[i];

		for (enum pd_side side = 0; side < PD_SIDE_COUNT; side++) {
			standings[i].total[side] += (double)node->self[side].period;
			if (node->parent != PD_NO_NODE)
				standings[node->parent].total[side] += standings[i].total[side];
		}
	}
}

/* Where the node's own cost goes; PD_NO_NODE if it has none, and does not stay. */
static u32 fold_node(struct folding *folding, u32 index)
{
	const struct pd_graph_node *node = &folding->whole->items[index];
	struct standing *standings = folding->standings, *own = &standings[index];

	if (node->parent == PD_NO_NODE) {
		own->root = own->place = index;
		return pd_graph_add_roots(&folding->kept, 1, folding->job) ? index : PD_NO_NODE;
	}
	own->root = standings[node->parent].root;
	own->place = standings[node->parent].place;
	for (enum pd_side side = 0; side < PD_SIDE_COUNT; side++)
		if (own->total[side] > standings[own->root].total[side] * folding->share)
			return own->place = pd_graph_child(&folding->kept, own->place, node->label,
							   folding->job);
	if (!node->self[PD_SIDE_NEW].samples && !node->self[PD_SIDE_BASE].samples)
		return PD_NO_NODE;
	u32 gap = pd_graph_child(&folding->kept, own->place, folding->gap_label, folding->job);

	return pd_graph_child(&folding->kept, gap, node->label, folding->job);
}

static bool fold(struct folding *folding)
{
	pd_graph_nodes_free(&folding->kept);
	folding->kept = (struct pd_graph_nodes){ 0 };
	for (u32 i = 0; i < folding->whole->count && !pd_failed(folding->job); i++) {
		u32 place = fold_node(folding, i);

		for (enum pd_side side = 0; place != PD_NO_NODE && side < PD_SIDE_COUNT; side++)
			pd_graph_cost_add(&folding->kept.items[place].self[side],
					  folding->whole->items[i].self[side]);
	}
	return !pd_failed(folding->job);
}

bool pd_graph_fold(struct pd_graph_nodes *nodes, u32 gap_label, double *share, struct pd_job *job)
{
	PD_AUTO_FREE struct standing *standings = pd_alloc(nodes->count, sizeof(*standings), job);
	struct folding folding = { nodes, standings, { 0 }, LEAST_FOLDED_SHARE, gap_label, job };

	if (!standings)
		return false;
	sum_up(nodes, standings);
	while (fold(&folding) && folding.kept.count > PD_GRAPH_NODE_BUDGET &&
	       folding.share < MOST_FOLDED_SHARE)
		folding.share *= 4;
	pd_graph_nodes_free(nodes);
	*nodes = folding.kept;
	*share = folding.share;
	return !pd_failed(job);
}
