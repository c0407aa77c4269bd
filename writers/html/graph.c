#include "writers/html/graph.h"

#include "format/base/index.h"
#include "writers/frame_label.h"

static bool find_label(struct pd_graph *graph, struct pd_graph_label label, u32 *index)
{
	if (!label.name || !label.dso)
		return false;
	/* A rebuilt program may have another file name, and may inline other calls. */
	u64 variant = graph->tree.has_base
			      ? label.kind == PD_LABEL_KERNEL
			      : (u64)label.dso->id << 8 | label.kind << 1 | label.inlined;
	const struct pd_graph_label *known = pd_find_or_push(
		&graph->labels, &graph->labels_by_name, label.name->id, variant, label, graph->job);

	if (known)
		*index = (u32)(known - graph->labels.items);
	return known;
}

static const struct pd_name *name_or(struct pd_graph *graph, const struct pd_name *name,
				     const char *fallback)
{
	return name ? name : pd_intern_text(graph->job, fallback);
}

static enum pd_label_kind kind_of(const struct pd_frame *frame)
{
	if (frame->cpumode == PD_CPUMODE_KERNEL || frame->cpumode == PD_CPUMODE_GUEST_KERNEL)
		return PD_LABEL_KERNEL;
	if (!frame->symbol || !frame->dso)
		return PD_LABEL_UNNAMED;
	if (frame->dso->kind == PD_DSO_JIT)
		return PD_LABEL_JIT;
	return pd_dso_is_library(frame->dso) ? PD_LABEL_LIBRARY : PD_LABEL_PROGRAM;
}

static bool label_frame(struct pd_graph *graph, const struct pd_frame *frame, u32 *index)
{
	const struct pd_name *dso = frame->dso ? frame->dso->name : NULL;
	struct pd_graph_label label = { name_or(graph, pd_frame_label(frame, graph->job), ""),
					name_or(graph, dso, ""), kind_of(frame), frame->inlined };

	return find_label(graph, label, index);
}

static bool label_text(struct pd_graph *graph, const struct pd_name *name, const char *fallback,
		       enum pd_label_kind kind, u32 *index)
{
	struct pd_graph_label label = { name_or(graph, name, fallback), name_or(graph, NULL, ""),
					.kind = kind };

	return find_label(graph, label, index);
}

/* Where a thread's stacks go. A comparison has no threads, whose names may have changed. */
static u32 place_root(struct pd_graph *graph, const struct pd_stack_owner *root,
		      const struct pd_hash *event_nodes)
{
	const struct pd_hash_entry *entry = pd_hash_find(event_nodes, root->event->index, 0);
	u32 label;

	if (!entry)
		return PD_NO_NODE;
	if (graph->tree.has_base || !root->comm)
		return (u32)entry->number;
	return label_text(graph, root->comm, "", PD_LABEL_THREAD, &label)
		       ? pd_stack_child(&graph->tree, (u32)entry->number, label, graph->job)
		       : PD_NO_NODE;
}

static bool index_events(struct pd_graph *graph, enum pd_side side, struct pd_hash *event_nodes)
{
	pd_for_each(pair, &graph->events) {
		const struct pd_event *event = side == PD_SIDE_BASE ? pair->base : pair->event;
		struct pd_hash_entry *entry = pd_hash_add(event_nodes, event->index, 0, graph->job);

		if (!entry)
			return false;
		entry->number = (u64)(pair - graph->events.items);
	}
	return true;
}

static bool add_side(struct pd_graph *graph, const struct pd_stacks *stacks, enum pd_side side)
{
	PD_SCOPED(pd_hash_free) struct pd_hash event_nodes = { 0 };
	PD_AUTO_FREE u32 *labels = pd_alloc(stacks->frames.count, sizeof(u32), graph->job);
	PD_AUTO_FREE u32 *places = pd_alloc(stacks->tree.nodes.count, sizeof(u32), graph->job);

	if (!labels || !places || !index_events(graph, side, &event_nodes))
		return false;
	for (size_t i = 0; i < stacks->frames.count; i++)
		if (!label_frame(graph, &stacks->frames.items[i], &labels[i]))
			return false;
	for (size_t i = 0; i < stacks->tree.nodes.count && !pd_failed(graph->job); i++) {
		const struct pd_stack_node *node = &stacks->tree.nodes.items[i];

		places[i] = node->depth ? pd_stack_child(&graph->tree, places[node->parent],
							 labels[node->label], graph->job)
					: place_root(graph, &stacks->owners.items[node->root],
						     &event_nodes);
		if (places[i] != PD_NO_NODE)
			pd_cost_add(&pd_stack_costs(&graph->tree, places[i])[side],
				    stacks->tree.costs.items[i]);
	}
	return !pd_failed(graph->job);
}

static int compare_events(const void *first, const void *second)
{
	const struct pd_event_pair *a = first, *b = second;

	return PD_COMPARE(a->event->index, b->event->index);
}

static bool choose_events(struct pd_graph *graph, const struct pd_stacks *stacks)
{
	PD_SCOPED(pd_hash_free) struct pd_hash seen = { 0 };

	pd_for_each(pair, &stacks->pairs)
		if (!pd_push(&graph->events, *pair, graph->job))
			return false;
	if (graph->tree.has_base)
		return true;
	pd_for_each(root, &stacks->owners) {
		struct pd_event_pair alone = { .event = root->event };

		if (!pd_hash_find(&seen, root->event->index, 0) &&
		    !(pd_hash_add(&seen, root->event->index, 0, graph->job) &&
		      pd_push(&graph->events, alone, graph->job)))
			return false;
	}
	if (graph->events.count)
		qsort(graph->events.items, graph->events.count, sizeof(*graph->events.items),
		      compare_events);
	return true;
}

static bool fit(struct pd_graph *graph)
{
	u32 gap_label;

	return graph->tree.nodes.count <= PD_GRAPH_NODE_LIMIT ||
	       (label_text(graph, NULL, "[rare calls]", PD_LABEL_FOLDED, &gap_label) &&
		pd_fold_rare_calls(&graph->tree, gap_label, &graph->folded_below, graph->job));
}

bool pd_graph_build(struct pd_graph *graph, const struct pd_stacks *stacks, struct pd_job *job)
{
	graph->job = job;
	graph->tree.has_base = stacks->base;
	if (!choose_events(graph, stacks))
		return false;
	for (u32 i = 0; i < graph->events.count; i++)
		pd_stack_root(&graph->tree, i, job);
	if (!add_side(graph, stacks, PD_SIDE_NEW))
		return false;
	if (stacks->base && !add_side(graph, stacks->base, PD_SIDE_BASE))
		return false;
	return fit(graph);
}

void pd_graph_free(struct pd_graph *graph)
{
	pd_free(graph->events.items);
	pd_free(graph->labels.items);
	pd_stack_tree_free(&graph->tree);
	pd_hash_free(&graph->labels_by_name);
}
