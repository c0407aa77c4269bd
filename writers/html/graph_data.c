#include "writers/html/data.h"
#include "writers/html/graph.h"

static void add_weight(struct pd_json *json, const char *key, double weight)
{
	json->output->next = pd_put_exact_real(pd_json_start(json, key), weight);
}

static void add_merging(struct pd_json *json, const struct pd_graph *graph)
{
	const struct pd_calls *calls = &graph->calls;

	pd_json_open(json, "mergedBelow", "{}");
	add_weight(json, "calls", calls->has_cuts ? calls->least_call : 0);
	add_weight(json, "functions", calls->has_rare_functions ? calls->least_function : 0);
	add_weight(json, "threads", graph->has_rare_threads ? graph->least_thread : 0);
	pd_json_close(json);
}

static void add_times(struct pd_json *json, const struct pd_graph *graph)
{
	if (graph->profile.first == PD_NO_TIME)
		return;
	pd_json_open(json, "times", "{}");
	pd_json_add_count(json, "first", graph->profile.first);
	pd_json_add_count(json, "last", graph->profile.last);
	pd_json_add_count(json, "step", graph->width);
	pd_json_close(json);
}

static void add_event(struct pd_json *json, const struct pd_page_event *added)
{
	const struct pd_event *event = added->pair.event;
	struct pd_cost cost = added->costs[PD_SIDE_NEW];
	bool is_clock = pd_event_counts_time(event) && cost.period != cost.samples;

	pd_html_open_on_new_line(json, NULL, "{}");
	pd_json_add_name(json, "name", event->name);
	pd_json_add_count(json, "index", event->index);
	if (added->instructions)
		pd_json_add_count(json, "instructions", added->instructions->index);
	pd_json_add(json, "clock", pd_boolean(is_clock));
	pd_json_close(json);
}

static void add_label(struct pd_json *json, const struct pd_page_label *label, u32 index)
{
	pd_html_open_on_new_line(json, NULL, "[]");
	pd_json_add_name(json, NULL, label->name);
	pd_json_add_name(json, NULL, label->dso);
	pd_json_add_count(json, NULL, label->kind);
	pd_json_add_count(json, NULL, label->inlined);
	pd_json_add_count(json, NULL, index - label->function);
	pd_json_close(json);
}

static void add_calls(struct pd_json *json, const struct pd_calls *calls)
{
	pd_html_open_on_new_line(json, "labels", "[]");
	for (u32 i = 0; i < calls->labels.count; i++)
		add_label(json, &calls->labels.items[i], i);
	pd_json_close(json);
	pd_html_open_on_new_line(json, "nodes", "[]");
	for (u32 i = 0; i < calls->tree.nodes.count; i++) {
		pd_json_add_count(json, NULL, i ? i - calls->tree.nodes.items[i].parent : 0);
		pd_json_add_count(json, NULL, calls->tree.nodes.items[i].label);
	}
	pd_json_close(json);
}

/* The period of each sample, if the cells allow that to be the same for all; or else 0. */
static u64 common_period(const struct pd_cell *cells, const struct pd_cell *end)
{
	u64 period = cells->cost.period / cells->cost.samples;

	for (const struct pd_cell *cell = cells; cell < end; cell++)
		if (cell->cost.period % cell->cost.samples ||
		    cell->cost.period / cell->cost.samples != period)
			return 0;
	return period;
}

/* Returns the first cell of the next slice. */
static const struct pd_cell *add_slice(struct pd_json *json, const struct pd_cell *first,
				       const struct pd_cell *end, u64 width, bool with_periods)
{
	const struct pd_cell *cell = first;

	pd_json_open(json, NULL, "[]");
	pd_json_add(json, NULL,
		    first->time == PD_NO_TIME ? pd_signed(-1) : pd_unsigned(first->time / width));
	for (u32 last = 0; cell < end && cell->time == first->time; last = cell++->stack) {
		pd_json_add_count(json, NULL, cell->stack - last);
		pd_json_add_count(json, NULL, cell->cost.samples);
		if (with_periods)
			pd_json_add_count(json, NULL, cell->cost.period);
	}
	pd_json_close(json);
	return cell;
}

static void add_track(struct pd_json *json, const struct pd_graph *graph,
		      const struct pd_cell *cell, const struct pd_cell *end)
{
	static const char *const keys[PD_THREAD_KEYS] = {
		[PD_KEY_COMM] = "comm", [PD_KEY_PID] = "pid",	  [PD_KEY_TID] = "tid",
		[PD_KEY_HOST] = "host", [PD_KEY_INPUT] = "input",
	};
	const struct pd_page_track *track = &graph->tracks.items[cell->track];
	u64 period = common_period(cell, end);

	pd_html_open_on_new_line(json, NULL, "{}");
	pd_json_add_count(json, "event", track->event);
	pd_json_add_count(json, "side", track->side);
	pd_json_add_name(json, "level", track->level);
	for (size_t i = 0; i < PD_THREAD_KEYS; i++)
		pd_json_add(json, keys[i], track->keys[i]);
	pd_json_add_count(json, "period", period);
	pd_json_open(json, "slices", "[]");
	while (cell < end)
		cell = add_slice(json, cell, end, graph->width, !period);
	pd_json_close(json);
	pd_json_close(json);
}

static void add_costs(struct pd_json *json, const struct pd_graph *graph)
{
	const struct pd_cell *cells = graph->cells.items;

	pd_html_open_on_new_line(json, "tracks", "[]");
	for (size_t first = 0, end = 0; first < graph->cells.count; first = end) {
		while (end < graph->cells.count && cells[end].track == cells[first].track)
			end++;
		add_track(json, graph, cells + first, cells + end);
	}
	pd_json_close(json);
	pd_html_open_on_new_line(json, "cutCosts", "[]");
	pd_for_each(cell, &graph->cut_costs) {
		pd_json_add_count(json, NULL, cell->track);
		pd_json_add_count(json, NULL, cell->stack);
		pd_json_add_count(json, NULL, cell->cost.samples);
		pd_json_add_count(json, NULL, cell->cost.period);
	}
	pd_json_close(json);
}

void pd_html_add_graph(struct pd_json *json, const struct pd_document *document)
{
	PD_SCOPED(pd_graph_free) struct pd_graph graph = { 0 };

	if (!pd_graph_build(&graph, document) || !graph.cells.count)
		return;
	pd_html_open_on_new_line(json, "graph", "{}");
	pd_json_add(json, "isComparison", pd_boolean(graph.profile.is_comparison));
	add_merging(json, &graph);
	add_times(json, &graph);
	pd_html_open_on_new_line(json, "events", "[]");
	pd_for_each(event, &graph.profile.events)
		add_event(json, event);
	pd_json_close(json);
	add_calls(json, &graph.calls);
	add_costs(json, &graph);
	pd_json_close(json);
}
