#include "writers/html/graph.h"

#include "format/base/index.h"

#define MAX_CELLS 1200000
#define CELLS_IN_TRACK 12 /* that would take as many bytes */
#define FIRST_LEAST_THREAD (1.0 / (1 << 14))

static u64 word_of(struct pd_value value)
{
	if (value.kind == PD_ABSENT)
		return 0;
	return 1 + (u64)(value.kind == PD_NAME ? value.name->id : (u32)value.number);
}

/* The sum for the value that @track has of @key. A pid or a tid is of one input. */
static struct pd_hash_entry *weight_of(struct pd_hash *weights, const struct pd_page_track *track,
				       enum pd_thread_key key, struct pd_job *job)
{
	bool is_id = key == PD_KEY_PID || key == PD_KEY_TID;
	u64 input = is_id ? word_of(track->keys[PD_KEY_INPUT]) : 0;

	return pd_hash_add(weights, word_of(track->keys[key]), input * PD_THREAD_KEYS + key, job);
}

/*
 * Copies the profile's tracks to @kept, without their rare keys. Each key goes for itself, so that
 * a pid or a name that stays has all of its threads.
 */
static bool drop_rare_keys(struct pd_graph *graph, struct pd_page_track *kept)
{
	const struct pd_profile *profile = &graph->profile;
	PD_SCOPED(pd_hash_free) struct pd_hash weights = { 0 };

	pd_for_each(track, &profile->tracks)
		for (enum pd_thread_key key = 0; key < PD_THREAD_KEYS; key++) {
			struct pd_hash_entry *sum = weight_of(&weights, track, key, profile->job);

			if (!sum)
				return false;
			sum->number += (u64)(track->weight / PD_WEIGHT_UNIT);
		}
	pd_for_each(track, &profile->tracks) {
		*kept = *track;
		for (enum pd_thread_key key = 0; key < PD_THREAD_KEYS; key++) {
			struct pd_hash_entry *sum = weight_of(&weights, track, key, profile->job);

			if (!sum)
				return false;
			if (word_of(track->keys[key]) &&
			    (double)sum->number * PD_WEIGHT_UNIT < graph->least_thread) {
				kept->keys[key] = PD_NO_VALUE;
				graph->has_rare_threads = true;
			}
		}
		kept++;
	}
	return true;
}

/* A number that is the same for tracks that have become alike; 0 after a failure. */
static u64 identify(const struct pd_page_track *track, struct pd_hash *known, struct pd_job *job)
{
	u64 number = (u64)1 << 63 | track->event << 1 | track->side;

	for (size_t i = 0; number && i <= PD_THREAD_KEYS; i++) {
		struct pd_value value =
			i < PD_THREAD_KEYS ? track->keys[i] : pd_name_value(track->level);

		number = pd_number_keys(known, number, word_of(value), job);
	}
	return number;
}

/* Sets @places to where each of the profile's tracks went. */
static bool merge_tracks(struct pd_graph *graph, u32 *places)
{
	const struct pd_profile *profile = &graph->profile;
	PD_SCOPED(pd_hash_free) struct pd_hash known = { 0 };
	PD_SCOPED(pd_hash_free) struct pd_hash merged = { 0 };
	size_t count = profile->tracks.count;
	PD_AUTO_FREE struct pd_page_track *tracks = pd_alloc(count, sizeof(*tracks), profile->job);

	if (!tracks || !drop_rare_keys(graph, tracks))
		return false;
	graph->tracks.count = 0;
	for (size_t i = 0; i < count; i++) {
		u64 number = identify(&tracks[i], &known, profile->job);
		const struct pd_page_track *track = pd_find_or_push(&graph->tracks, &merged, number,
								    0, tracks[i], profile->job);

		if (!number || !track)
			return false;
		places[i] = (u32)(track - graph->tracks.items);
	}
	return true;
}

static bool merge_cells(struct pd_graph *graph)
{
	const struct pd_profile *profile = &graph->profile;
	PD_AUTO_FREE u32 *tracks = pd_alloc(profile->tracks.count, sizeof(u32), profile->job);

	if (!tracks || !merge_tracks(graph, tracks) ||
	    !pd_reserve(&graph->cells, profile->cells.count, profile->job))
		return false;
	graph->cells.count = 0;
	pd_for_each(cell, &profile->cells)
		graph->cells.items[graph->cells.count++] =
			(struct pd_cell){ .track = tracks[cell->track],
					  .stack = graph->calls.places[cell->stack].node,
					  .time = cell->time,
					  .cost = cell->cost };
	pd_merge_cells(&graph->cells, graph->width);
	return true;
}

struct cut_function {
	size_t last_stack; /* that it was seen in, plus one */
	size_t cell;	   /* its latest in the graph's cut costs, plus one */
};

/* Gives the cost of one stack to the functions that occur only in its cut. */
static bool charge_cut(struct pd_graph *graph, const struct pd_cell *stack, size_t mark,
		       struct cut_function *functions)
{
	const struct pd_calls *calls = &graph->calls;
	const struct pd_stack_place *place = &calls->places[stack->stack];
	pd_cells *costs = &graph->cut_costs;

	/* It starts after the cut and goes round, so that the cut comes last. */
	for (u32 i = 0, depth = place->resumed; i < place->depth; i++, depth++) {
		depth = depth == place->depth ? 0 : depth;
		u32 label = calls->labels.items[pd_kept_label(calls, stack->stack, depth)].function;
		struct cut_function *function = &functions[label];
		bool is_lost = function->last_stack != mark && depth >= place->kept &&
			       depth < place->resumed;

		function->last_stack = mark;
		if (!is_lost)
			continue;
		if (!function->cell || costs->items[function->cell - 1].track != stack->track) {
			struct pd_cell fresh = { .track = stack->track, .stack = label };

			if (!pd_push(costs, fresh, graph->profile.job))
				return false;
			function->cell = costs->count;
		}
		pd_cost_add(&costs->items[function->cell - 1].cost, stack->cost);
	}
	return true;
}

static bool add_cut_costs(struct pd_graph *graph)
{
	const struct pd_profile *profile = &graph->profile;
	PD_AUTO_FREE struct cut_function *functions =
		pd_alloc(graph->calls.labels.count, sizeof(*functions), profile->job);
	pd_cells stacks = { 0 };

	pd_for_each(cell, &profile->cells) {
		const struct pd_page_track *track = &profile->tracks.items[cell->track];
		const struct pd_stack_place *place = &graph->calls.places[cell->stack];
		struct pd_cell stack = { .track = 2 * track->event + track->side,
					 .stack = cell->stack,
					 .cost = cell->cost };

		if (!track->level && place->kept < place->resumed &&
		    !pd_push(&stacks, stack, profile->job))
			break;
	}
	pd_merge_cells(&stacks, 1);
	for (size_t i = 0; functions && i < stacks.count; i++)
		if (!charge_cut(graph, &stacks.items[i], i + 1, functions))
			break;
	pd_free(stacks.items);
	return !pd_failed(profile->job);
}

static bool fits(const struct pd_graph *graph)
{
	return graph->cells.count + graph->cut_costs.count + CELLS_IN_TRACK * graph->tracks.count <=
	       MAX_CELLS;
}

/* A little of everything goes in each @round, and functions go last. */
static void coarsen(struct pd_graph *graph, unsigned round)
{
	const struct pd_profile *profile = &graph->profile;

	graph->least_thread = PD_MAX(4 * graph->least_thread, FIRST_LEAST_THREAD);
	graph->calls.least_call = PD_MAX(graph->calls.least_call, graph->least_thread / 4);
	graph->calls.least_address = PD_MAX(graph->calls.least_address, graph->least_thread);
	if (round >= 3)
		graph->calls.least_function =
			PD_MAX(graph->calls.least_function, graph->least_thread / 256);
	if (round % 2 == 0 && profile->first != PD_NO_TIME &&
	    graph->width < (profile->last - profile->first) / 8)
		graph->width *= 2;
}

bool pd_graph_build(struct pd_graph *graph, const struct pd_document *document)
{
	if (!pd_profile_gather(&graph->profile, document) ||
	    !pd_calls_init(&graph->calls, &graph->profile))
		return false;
	graph->width = graph->profile.width;
	for (unsigned round = 0;; coarsen(graph, round++)) {
		graph->cut_costs.count = 0;
		if (!pd_calls_fold(&graph->calls) || !merge_cells(graph) ||
		    (fits(graph) && !add_cut_costs(graph)))
			return false;
		/* By then each event has but one thread and one function. */
		if (fits(graph) || graph->calls.least_function > 2 * PD_MAX_EVENTS)
			return true;
	}
}

void pd_graph_free(struct pd_graph *graph)
{
	pd_profile_free(&graph->profile);
	pd_calls_free(&graph->calls);
	pd_free(graph->tracks.items);
	pd_free(graph->cells.items);
	pd_free(graph->cut_costs.items);
}
