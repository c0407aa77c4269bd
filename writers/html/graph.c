#include "writers/html/graph.h"

#define MAX_NODES 100000
#define FIRST_FOLDED_SHARE (1.0 / (1 << 20))

static bool find_label(struct pd_graph *graph, struct pd_label label, u32 *index)
{
	if (!label.name || !label.dso)
		return false;
	/* A rebuilt program may have another file name, and may inline other calls. */
	u64 variant = graph->is_comparison
			      ? label.kind == PD_LABEL_KERNEL
			      : (u64)label.dso->id << 8 | label.kind << 1 | label.inlined;
	struct pd_hash_entry *entry =
		pd_hash_add(&graph->labels_by_name, label.name->id, variant, graph->error);

	if (!entry || (!entry->number && !pd_push(&graph->labels, label, graph->error)))
		return false;
	if (!entry->number)
		entry->number = graph->labels.count;
	*index = (u32)entry->number - 1;
	return true;
}

/* Two captures have a set of names each, so the graph needs its own. */
static const struct pd_name *own(struct pd_graph *graph, const struct pd_name *name,
				 const char *fallback)
{
	return pd_intern(&graph->names, name ? pd_name_span(name) : pd_span_of(fallback),
			 graph->error);
}

static enum pd_label_kind kind_of(const struct pd_frame *frame)
{
	const struct pd_object *object = frame->object;

	if (frame->cpumode == PD_CPUMODE_KERNEL || frame->cpumode == PD_CPUMODE_GUEST_KERNEL)
		return PD_LABEL_KERNEL;
	if (!frame->symbol || !object)
		return PD_LABEL_UNNAMED;
	if (object->kind == PD_OBJECT_JIT)
		return PD_LABEL_JIT;
	return object->kind == PD_OBJECT_VDSO || strstr(object->name->text, ".so")
		       ? PD_LABEL_LIBRARY
		       : PD_LABEL_PROGRAM;
}

/* The addresses without a symbol in one object share a label, or they would be mere dust. */
static bool label_frame(struct pd_graph *graph, const struct pd_frame *frame, u32 *index)
{
	const struct pd_name *dso = frame->object ? frame->object->name : NULL;
	struct pd_label label = { NULL, own(graph, dso, ""), kind_of(frame), frame->inlined };

	if (frame->symbol)
		label.name = own(graph, frame->symbol->name, "");
	else if (dso && dso->text[0] != '[')
		label.name = pd_intern_format(&graph->names, graph->error, "[%s]", dso->text);
	else
		label.name = own(graph, dso, "[unknown]");
	return find_label(graph, label, index);
}

static bool label_text(struct pd_graph *graph, const struct pd_name *name, const char *fallback,
		       enum pd_label_kind kind, u32 *index)
{
	struct pd_label label = { own(graph, name, fallback), own(graph, NULL, ""), .kind = kind };

	return find_label(graph, label, index);
}

/* PD_NO_NODE after a failure, and for a parent that is. */
static u32 find_child(struct pd_graph_nodes *nodes, u32 parent, u32 label, struct pd_error *error)
{
	struct pd_graph_node fresh = { parent, .label = label };
	struct pd_hash_entry *entry =
		parent == PD_NO_NODE
			? NULL
			: pd_hash_add(&nodes->by_parent_and_label, parent, label, error);

	if (!entry || (!entry->number && !pd_push(nodes, fresh, error)))
		return PD_NO_NODE;
	if (!entry->number)
		entry->number = nodes->count - 1;
	return (u32)entry->number;
}

static void add_cost(struct pd_cost *sum, struct pd_cost cost)
{
	sum->samples += cost.samples;
	sum->period += cost.period;
}

static bool add_roots(const struct pd_graph *graph, struct pd_graph_nodes *nodes)
{
	while (nodes->count < graph->events.count)
		if (!pd_push(nodes, (struct pd_graph_node){ .parent = PD_NO_NODE }, graph->error))
			return false;
	return true;
}

static void free_nodes(struct pd_graph_nodes *nodes)
{
	free(nodes->items);
	pd_hash_free(&nodes->by_parent_and_label);
}

/* Where a thread's stacks go. A comparison has no threads, whose names may have changed. */
static u32 place_root(struct pd_graph *graph, const struct pd_stack_root *root,
		      const struct pd_hash *event_nodes)
{
	const struct pd_hash_entry *entry = pd_hash_find(event_nodes, root->event->index, 0);
	u32 label;

	if (!entry)
		return PD_NO_NODE;
	if (graph->is_comparison || !root->comm)
		return (u32)entry->number;
	return label_text(graph, root->comm, "", PD_LABEL_THREAD, &label)
		       ? find_child(&graph->nodes, (u32)entry->number, label, graph->error)
		       : PD_NO_NODE;
}

static bool index_events(struct pd_graph *graph, enum pd_side side, struct pd_hash *event_nodes)
{
	pd_for_each(pair, &graph->events) {
		const struct pd_event *event = side == PD_SIDE_BASE ? pair->base : pair->event;
		struct pd_hash_entry *entry =
			pd_hash_add(event_nodes, event->index, 0, graph->error);

		if (!entry)
			return false;
		entry->number = (u64)(pair - graph->events.items);
	}
	return true;
}

static bool add_side(struct pd_graph *graph, const struct pd_stack_tree *tree, enum pd_side side)
{
	PD_SCOPED(pd_hash_free) struct pd_hash event_nodes = { 0 };
	PD_AUTO_FREE u32 *labels = pd_alloc(tree->frames.count, sizeof(u32), graph->error);
	PD_AUTO_FREE u32 *places = pd_alloc(tree->nodes.count, sizeof(u32), graph->error);

	if (!labels || !places || !index_events(graph, side, &event_nodes))
		return false;
	for (size_t i = 0; i < tree->frames.count; i++)
		if (!label_frame(graph, &tree->frames.items[i], &labels[i]))
			return false;
	for (size_t i = 0; i < tree->nodes.count && !pd_failed(graph->error); i++) {
		const struct pd_stack_node *node = &tree->nodes.items[i];

		places[i] = node->depth ? find_child(&graph->nodes, places[node->parent],
						     labels[node->frame], graph->error)
					: place_root(graph, &tree->roots.items[node->root],
						     &event_nodes);
		if (places[i] != PD_NO_NODE)
			add_cost(&graph->nodes.items[places[i]].self[side],
				 (struct pd_cost){ node->samples, node->period });
	}
	return !pd_failed(graph->error);
}

struct folding {
	double total[PD_SIDE_COUNT]; /* with all that it calls */
	u32 root;
	u32 place; /* in the new tree: its own, or that of its nearest caller that stays */
};

static void sum_up(const struct pd_graph_nodes *nodes, struct folding *foldings)
{
	for (size_t i = nodes->count; i--;) {
		const struct pd_graph_node *node = &nodes->items[i];

		for (enum pd_side side = 0; side < PD_SIDE_COUNT; side++) {
			foldings[i].total[side] += (double)node->self[side].period;
			if (node->parent != PD_NO_NODE)
				foldings[node->parent].total[side] += foldings[i].total[side];
		}
	}
}

/* Where the node's own cost goes in @kept; PD_NO_NODE if it has none and goes itself. */
static u32 fold_node(const struct pd_graph *graph, struct folding *foldings, u32 index,
		     u32 gap_label, struct pd_graph_nodes *kept)
{
	const struct pd_graph_node *node = &graph->nodes.items[index];
	struct folding *own = &foldings[index];

	if (node->parent == PD_NO_NODE)
		return own->root = own->place = index;
	own->root = foldings[node->parent].root;
	own->place = foldings[node->parent].place;
	for (enum pd_side side = 0; side < PD_SIDE_COUNT; side++)
		if (own->total[side] > foldings[own->root].total[side] * graph->folded_below)
			return own->place = find_child(kept, own->place, node->label, graph->error);
	if (!node->self[PD_SIDE_NEW].samples && !node->self[PD_SIDE_BASE].samples)
		return PD_NO_NODE;
	u32 gap = find_child(kept, own->place, gap_label, graph->error);

	return find_child(kept, gap, node->label, graph->error);
}

/*
 * Cuts out the calls below graph->folded_below. Their stacks keep their last frame, under one
 * that stands for the gap, so that every function still has all of its own cost.
 */
static bool fold(const struct pd_graph *graph, struct folding *foldings, u32 gap_label,
		 struct pd_graph_nodes *kept)
{
	if (!add_roots(graph, kept))
		return false;
	for (u32 i = 0; i < graph->nodes.count && !pd_failed(graph->error); i++) {
		u32 place = fold_node(graph, foldings, i, gap_label, kept);

		for (enum pd_side side = 0; place != PD_NO_NODE && side < PD_SIDE_COUNT; side++)
			add_cost(&kept->items[place].self[side], graph->nodes.items[i].self[side]);
	}
	return !pd_failed(graph->error);
}

static bool fold_to_fit(struct pd_graph *graph)
{
	PD_AUTO_FREE struct folding *foldings =
		pd_alloc(graph->nodes.count, sizeof(*foldings), graph->error);
	u32 gap_label;

	if (!foldings || !label_text(graph, NULL, "[rare calls]", PD_LABEL_FOLDED, &gap_label))
		return false;
	sum_up(&graph->nodes, foldings);
	for (graph->folded_below = FIRST_FOLDED_SHARE;; graph->folded_below *= 2) {
		PD_SCOPED(free_nodes) struct pd_graph_nodes kept = { 0 };

		if (!fold(graph, foldings, gap_label, &kept))
			return false;
		/* Past that, the graph would lose what it is there to show. */
		if (kept.count <= MAX_NODES || graph->folded_below > 0.005) {
			struct pd_graph_nodes whole = graph->nodes;

			graph->nodes = kept;
			kept = whole;
			return true;
		}
	}
}

static int compare_events(const void *first, const void *second)
{
	const struct pd_event_pair *a = first, *b = second;

	return PD_COMPARE(a->event->index, b->event->index);
}

static bool choose_events(struct pd_graph *graph, const struct pd_stack_tree *tree)
{
	PD_SCOPED(pd_hash_free) struct pd_hash seen = { 0 };

	pd_for_each(pair, &tree->pairs)
		if (!pd_push(&graph->events, *pair, graph->error))
			return false;
	if (graph->is_comparison)
		return true;
	pd_for_each(root, &tree->roots) {
		struct pd_event_pair alone = { .event = root->event };

		if (!pd_hash_find(&seen, root->event->index, 0) &&
		    !(pd_hash_add(&seen, root->event->index, 0, graph->error) &&
		      pd_push(&graph->events, alone, graph->error)))
			return false;
	}
	if (graph->events.count)
		qsort(graph->events.items, graph->events.count, sizeof(*graph->events.items),
		      compare_events);
	return true;
}

bool pd_graph_build(struct pd_graph *graph, const struct pd_stack_tree *tree,
		    struct pd_error *error)
{
	graph->error = error;
	graph->is_comparison = tree->base;
	return choose_events(graph, tree) && add_roots(graph, &graph->nodes) &&
	       add_side(graph, tree, PD_SIDE_NEW) &&
	       (!tree->base || add_side(graph, tree->base, PD_SIDE_BASE)) &&
	       (graph->nodes.count <= MAX_NODES || fold_to_fit(graph));
}

void pd_graph_free(struct pd_graph *graph)
{
	free(graph->events.items);
	free(graph->labels.items);
	free_nodes(&graph->nodes);
	pd_names_free(&graph->names);
	pd_hash_free(&graph->labels_by_name);
}
