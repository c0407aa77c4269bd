#include "convert/analyses.h"
#include "tests/support/unit.h"

/* Passes one input's samples on as those of an event of the merged capture. */
struct forwarder {
	struct pd_consumer consumer, *next;
	const struct pd_event *event;
};

static bool forward(struct pd_consumer *self, const struct pd_sample *original)
{
	const struct forwarder *forwarder = (struct forwarder *)self;
	struct pd_sample sample = *original;

	sample.event = forwarder->event;
	return forwarder->next->samples(forwarder->next, &sample, 1);
}

static void two_inputs_feed_one_report(void **state)
{
	const char *paths[] = { "testdata/made/power8-mem-be.data",
				"testdata/made/power8-mem-le.data" };
	PD_SCOPED(pd_job_free) struct pd_job job = { 0 };
	struct pd_capture *merged = pd_capture_new("both", &job);
	struct pd_document document = pd_document_of(merged);
	struct pd_consumer *report =
		pd_report_open(&(struct pd_report_options){ .sort = "mem" }, &document);
	struct pd_pipeline *inputs[PD_COUNT(paths)];

	for (size_t i = 0; i < PD_COUNT(paths); i++) {
		inputs[i] = pd_pipeline_open(paths[i], &(struct pd_read_options){ 0 }, &job);
		assert_true(pd_pipeline_read_header(inputs[i]));
		merged->has_samples |= inputs[i]->capture->has_samples;
	}
	const struct pd_event *event =
		pd_capture_add_event(merged, &inputs[0]->capture->header.events.items[0]->attr);

	assert_true(report->begin(report));
	for (size_t i = 0; i < PD_COUNT(paths); i++) {
		struct forwarder forwarder = { .consumer = { .parts = report->parts,
							     .sample = forward },
					       .next = report,
					       .event = event };

		assert_true(pd_pipeline_add(inputs[i], &forwarder.consumer) &&
			    pd_pipeline_run(inputs[i]));
		pd_pipeline_close(inputs[i]);
	}
	assert_true(report->finish(report));
	/* Four of the first's eight samples hit L2, and five of the second's six. */
	const struct pd_value *top = pd_table_row(document.main, 0);

	assert_string_equal(top[pd_table_column(document.main, "mem")].name->text, "L2 hit");
	assert_int_equal(top[pd_table_column(document.main, "samples")].number, 4 + 5);
	pd_consumer_close(report);
	pd_document_free(&document);
	pd_capture_free(merged);
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(two_inputs_feed_one_report) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
