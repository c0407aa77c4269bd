#include "convert/resolve/resolver.h"
#include "tests/support/unit.h"

static void a_sample_needs_no_record(void **state)
{
	struct pd_job job = { 0 };
	struct pd_capture *capture = pd_capture_new("made up", &job);
	struct pd_attr attr = { .sample_type = PD_SAMPLE_IP | PD_SAMPLE_TID | PD_SAMPLE_PERIOD |
					       PD_SAMPLE_WEIGHT };
	const struct pd_event *event = pd_capture_add_event(capture, &attr);
	struct pd_resolver_options options = { .filter.lists[PD_FILTER_TID] = "7" };
	struct pd_demand demand = { 0 };
	struct pd_resolver *resolver = pd_resolver_new(capture, &options, &demand);
	struct pd_batch *batch = pd_batch_new(&job);

	assert_true(pd_resolver_start(resolver));
	for (s32 tid = 6; tid <= 8; tid++) {
		struct pd_raw_sample raw = { .attr = &event->attr,
					     .id = { .pid = 1, .tid = tid },
					     .ip = 0x1000,
					     .period = 5,
					     .weight = 30 };

		pd_resolver_add_sample(resolver, event, PD_CPUMODE_USER, &raw, batch);
	}
	assert_int_equal(batch->samples.count, 1);
	assert_string_equal(batch->samples.items[0].comm->text, ":7");
	assert_int_equal(batch->samples.items[0].details->weight, 30);
	assert_int_equal(pd_event_cost(capture, event).period, 5);
	pd_batch_free(batch);
	pd_resolver_free(resolver);
	pd_capture_free(capture);
	pd_job_free(&job);
	assert_int_equal(job.budget.held, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(a_sample_needs_no_record) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
