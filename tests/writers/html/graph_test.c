/* Pairing the stacks of two captures. */
#include "analyze/stacks/collector.h"
#include "tests/support/unit.h"
#include "writers/html/graph.h"

struct side {
	struct pd_capture *capture;
	struct pd_stacks stacks;
	struct pd_consumer *collector;
};

static const struct pd_name *name(struct side *side, const char *text)
{
	return pd_intern_text(side->capture->job, text);
}

static struct side new_side(struct pd_job *job)
{
	struct side side = { .capture = pd_capture_new("side", job) };

	for (int i = 0; i < 2; i++)
		assert_non_null(pd_capture_add_event(side.capture, &(struct pd_attr){ 0 }));
	return side;
}

/* A sample in @function, called by main, in a program and thread called @program. */
static void add(struct side *side, size_t event, const char *program, const char *function,
		u64 period)
{
	struct pd_dso *dso = pd_arena_new(&side->capture->arena, struct pd_dso, side->capture->job);
	struct pd_symbol symbols[] = { { .name = name(side, function) },
				       { .name = name(side, "main") } };
	struct pd_frame chain[] = { { .ip = period, .dso = dso, .symbol = &symbols[0] },
				    { .ip = period, .dso = dso, .symbol = &symbols[1] } };
	struct pd_sample sample = { .event = side->capture->header.events.items[event],
				    .period = period,
				    .frames = chain,
				    .depth = 2 };

	dso->name = sample.comm = name(side, program);
	if (!side->collector)
		side->collector = pd_stack_collector_open(&side->stacks, side->capture);
	assert_true(side->collector->sample(side->collector, &sample));
}

static void expect_node(const struct pd_graph *graph, size_t index, u32 parent, const char *label,
			u64 base, u64 now)
{
	const struct pd_stack_node *node = &graph->tree.nodes.items[index];

	assert_int_equal(node->parent, parent);
	assert_string_equal(graph->labels.items[node->label].name->text, label);
	assert_int_equal(pd_stack_costs(&graph->tree, (u32)index)[PD_SIDE_BASE].period, base);
	assert_int_equal(pd_stack_costs(&graph->tree, (u32)index)[PD_SIDE_NEW].period, now);
}

static void a_renamed_program_pairs_by_function(void **state)
{
	struct pd_job job = { 0 };
	struct side base = new_side(&job), now = new_side(&job);
	struct pd_event_pair pair = { base.capture->header.events.items[1],
				      now.capture->header.events.items[0] };
	struct pd_graph graph = { 0 };

	add(&base, 1, "old", "gone", 3);
	add(&base, 1, "old", "kept", 10);
	add(&base, 0, "old", "kept", 1000); /* an event that is not compared */
	add(&now, 0, "new", "kept", 20);
	add(&now, 0, "new", "added", 7);
	now.stacks.base = &base.stacks;
	assert_true(pd_push(&now.stacks.pairs, pair, &job));
	assert_true(pd_graph_build(&graph, &now.stacks, &job));
	assert_int_equal(graph.tree.nodes.count, 5);
	expect_node(&graph, 1, 0, "main", 0, 0);
	expect_node(&graph, 2, 1, "kept", 10, 20);
	expect_node(&graph, 3, 1, "added", 0, 7);
	expect_node(&graph, 4, 1, "gone", 3, 0);
	pd_graph_free(&graph);
	pd_consumer_close(base.collector);
	pd_consumer_close(now.collector);
	pd_stacks_free(&base.stacks);
	pd_stacks_free(&now.stacks);
	pd_capture_free(base.capture);
	pd_capture_free(now.capture);
	pd_job_free(&job);
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(a_renamed_program_pairs_by_function) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
