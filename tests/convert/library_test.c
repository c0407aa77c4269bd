#include "convert/pdconv.h"
#include "tests/support/unit.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define MEMORY "testdata/made/power8-mem-be.data"
#define AWKWARD "testdata/made/awkward-names.data"

static int check_awkward_sample(struct pdconv_sample *sample, void *context)
{
	const char *const names[] = { "=1+1",	     "@SUM(A1)", "a,b \"c\"",
				      "line\nbreak", "café",	 "cut\xef\xbf\xbd" };
	size_t index = (*(size_t *)context)++;
	const char *comm = pdconv_sample_text(sample, "comm");
	u64 number;

	assert_true(pdconv_sample_number(sample, "timestamp", &number));
	assert_int_equal(number, PD_BIT(53) + 1 + index);
	assert_false(pdconv_sample_number(sample, "weight", &number));
	assert_null(pdconv_sample_text(sample, "no such field"));
	assert_int_equal(pdconv_sample_depth(sample), 1);
	assert_string_equal(pdconv_frame_text(sample, 0, "ip"), "0x401000");
	assert_null(pdconv_frame_text(sample, 1, "ip"));
	assert_string_equal(comm, names[index]);
	return index + 1 == PD_COUNT(names);
}

static void samples_come_until_the_caller_stops(void **state)
{
	int fd = open(AWKWARD, O_RDONLY | O_CLOEXEC);
	struct pdconv *capture = pdconv_open_fd(fd, NULL);
	size_t count = 0;

	assert_int_equal(close(fd), 0);
	assert_int_equal(pdconv_each_sample(capture, check_awkward_sample, &count), PDCONV_DONE);
	assert_int_equal(count, 6);
	assert_null(pdconv_error(capture));
	assert_int_equal(pdconv_each_sample(capture, check_awkward_sample, &count), PDCONV_FAILED);
	assert_non_null(strstr(pdconv_error(capture), "open it again"));
	pdconv_close(capture);
}

static int check_signature(struct pdconv_sample *sample, void *context)
{
#ifdef PD_HAVE_IBERTY
	assert_string_equal(pdconv_sample_text(sample, "symbol"), "work(int, double)");
#else
	assert_string_equal(pdconv_sample_text(sample, "symbol"), "_Z4workid");
#endif
	return ++*(int *)context;
}

static void names_can_keep_their_signatures(void **state)
{
	FILE *list = tmpfile();
	char path[32];
	struct pdconv_options options = { sizeof(options), PDCONV_SIGNATURES, .kallsyms = path,
					  .dsos = "[kernel.kallsyms]" };
	int count = 0;

	fputs("100000 T _text\n100008 T _Z4workid\n1000000 T _etext\n", list);
	fflush(list);
	snprintf(path, sizeof(path), "/proc/self/fd/%d", fileno(list));
	struct pdconv *capture = pdconv_open("testdata/s390x/zstd.data", &options);

	assert_int_equal(pdconv_each_sample(capture, check_signature, &count), PDCONV_DONE);
	assert_int_equal(count, 1);
	pdconv_close(capture);
	fclose(list);
}

static void metadata_gains_its_summary_by_converting(void **state)
{
	struct pdconv *capture = pdconv_open("testdata/s390x/killed.data", NULL);

	assert_non_null(strstr(pdconv_metadata(capture), "\"byte-order\": \"big\""));
	assert_null(strstr(pdconv_metadata(capture), "\"summary\""));
	assert_int_equal(pdconv_convert(capture, "/dev/null", "csv"), PDCONV_DAMAGED);
	assert_non_null(strstr(pdconv_metadata(capture), "\"complete\": false"));
	pdconv_close(capture);
}

static void expect_failure(const char *path, const void *options, const char *cause)
{
	struct pdconv *capture = pdconv_open(path, options);

	assert_non_null(strstr(pdconv_error(capture), cause));
	assert_null(pdconv_metadata(capture));
	assert_int_equal(pdconv_convert(capture, "/dev/null", "csv"), PDCONV_FAILED);
	pdconv_close(capture);
}

static void failures_name_their_cause(void **state)
{
	expect_failure("missing.data", NULL, "missing.data: No such file");
	expect_failure("LICENSE", NULL, "not a perf.data file");
	expect_failure(AWKWARD, &(struct pdconv_options){ 0 }, "size is not set");
}

static void options_from_another_release(void **state)
{
	struct {
		struct pdconv_options known;
		size_t newer;
	} options = { .known.size = sizeof(options) };
	struct pdconv *capture = pdconv_open(AWKWARD, &options.known);

	assert_null(pdconv_error(capture));
	pdconv_close(capture);
	options.newer = 1;
	expect_failure(AWKWARD, &options, "newer than this libpdconv");
}

static void an_architecture_can_be_given(void **state)
{
	struct pdconv_options options = { .size = sizeof(options), .arch = "riscv64" };
	struct pdconv *capture = pdconv_open(AWKWARD, &options);

	while (pdconv_next_sample(capture))
		continue;
	assert_non_null(strstr(pdconv_metadata(capture), "\"riscv\""));
	pdconv_close(capture);
	options.arch = "vax";
	expect_failure(AWKWARD, &options, "--arch vax");
}

static void metadata_can_be_asked_for_without_end(void **state)
{
	struct pdconv_options options = { .size = sizeof(options), .memory_budget = 8 << 20 };
	struct pdconv *capture = pdconv_open(AWKWARD, &options);

	for (int i = 0; i < 5000; i++)
		assert_non_null(pdconv_metadata(capture));
	pdconv_close(capture);
	options.memory_budget = 4096;
	expect_failure(AWKWARD, &options, "--memory-budget");
}

/* The capture and its programs are sound, so a failure must come without any note. */
static bool finds_lines_within(size_t budget)
{
	struct pdconv_options options = { .size = sizeof(options),
					  .flags = PDCONV_SRCLINE,
					  .symfs = "testdata/s390x/symfs",
					  .memory_budget = budget };
	struct pdconv *capture = pdconv_open("testdata/s390x/pipe.data", &options);

	while (pdconv_next_sample(capture))
		continue;
	bool is_enough = !pdconv_error(capture);

	if (!is_enough)
		assert_null(pdconv_note(capture, 0));
	pdconv_close(capture);
	return is_enough;
}

static void a_spent_budget_is_not_blamed_on_the_input(void **state)
{
	size_t too_little = 1, enough = 64 << 20;

	assert_true(finds_lines_within(enough));
	while (enough - too_little > 1) {
		size_t middle = (too_little + enough) / 2;

		*(finds_lines_within(middle) ? &enough : &too_little) = middle;
	}
	/* Records and features are read on the way, and the debug information last. */
	for (size_t budget = 1; budget < enough; budget += 16384)
		assert_false(finds_lines_within(budget));
	for (size_t short_by = 1; short_by < 32768; short_by += 128)
		assert_false(finds_lines_within(enough - short_by));
}

static void samples_are_pulled_through_the_filters(void **state)
{
	struct pdconv_options options = { .size = sizeof(options), .comms = "café,=1+1" };
	struct pdconv *capture = pdconv_open(AWKWARD, &options);

	assert_string_equal(pdconv_sample_text(pdconv_next_sample(capture), "comm"), "=1+1");
	assert_string_equal(pdconv_sample_text(pdconv_next_sample(capture), "comm"), "café");
	assert_null(pdconv_next_sample(capture));
	assert_null(pdconv_next_sample(capture));
	assert_int_equal(pdconv_status(capture), PDCONV_DONE);
	assert_non_null(strstr(pdconv_metadata(capture), "\"summary\""));
	pdconv_close(capture);
	options.pids = "one";
	expect_failure(AWKWARD, &options, "--pid one: expected numbers");
}

static void a_tracepoint_has_its_text(void **state)
{
#ifndef PD_HAVE_TRACEEVENT
	skip();
#endif
	struct pdconv *capture = pdconv_open("testdata/ppc32/tracepoints.data", NULL);
	const char *text = pdconv_sample_text(pdconv_next_sample(capture), "trace_text");

	assert_non_null(text);
	assert_true(pd_ends_with(text, " gfp_flags=GFP_KERNEL node=-1 accounted=false"));
	pdconv_close(capture);
}

static void a_report_is_a_table(void **state)
{
	struct pdconv_report_options options = { .size = sizeof(options), .sort = "comm" };
	struct pdconv *capture = pdconv_open(AWKWARD, NULL);
	u64 samples;
	double share;

	assert_int_equal(pdconv_report(capture, &options), PDCONV_DONE);
	assert_int_equal(pdconv_rows(capture, NULL), 8);
	assert_string_equal(pdconv_column(capture, NULL, 1), "overhead");
	assert_null(pdconv_column(capture, NULL, 6));
	assert_string_equal(pdconv_cell_text(capture, NULL, 0, "comm"), "</script><b>");
	assert_null(pdconv_cell_text(capture, NULL, 8, "comm"));
	assert_true(pdconv_cell_real(capture, NULL, 0, "overhead", &share));
	assert_true(share == 100.0 / 8);
	assert_true(pdconv_cell_number(capture, "totals", 0, "samples", &samples));
	assert_int_equal(samples, 8);
	assert_int_equal(pdconv_write(capture, "/dev/null", "markdown", NULL), PDCONV_DONE);
	assert_int_equal(pdconv_write(capture, AWKWARD, "csv", NULL), PDCONV_FAILED);
	assert_non_null(strstr(pdconv_error(capture), "overwrite the input"));
	pdconv_close(capture);
}

static void diffs_and_checks_give_a_verdict(void **state)
{
	const char *big[] = { MEMORY, NULL }, *other[] = { AWKWARD, NULL };
	const char *killed[] = { AWKWARD, "testdata/s390x/killed.data", NULL };
	struct pdconv_diff_options exact = { .size = sizeof(exact), .flags = PDCONV_EXACT };
	struct pdconv *results[] = { pdconv_diff(big, big, NULL, NULL),
				     pdconv_diff(big, other, NULL, &exact),
				     pdconv_diff(big, NULL, NULL, NULL),
				     pdconv_check(killed, NULL) };
	const enum pdconv_status verdicts[] = { PDCONV_DONE, PDCONV_DIFFERENT, PDCONV_FAILED,
						PDCONV_DAMAGED };
	double change;

	assert_true(pdconv_cell_real(results[0], "totals", 0, "change", &change));
	assert_true(change == 0);
	assert_non_null(strstr(pdconv_note(results[0], 0), MEMORY ": no symbols"));
	for (size_t i = 0; i < PD_COUNT(results); i++) {
		assert_int_equal(pdconv_status(results[i]), verdicts[i]);
		assert_int_equal(pdconv_rows(results[i], NULL) > 0, verdicts[i] != PDCONV_FAILED);
		assert_int_equal(pdconv_write(results[i], "/dev/null", "json", NULL), verdicts[i]);
		pdconv_close(results[i]);
	}
}

static void conversions_take_the_commands_options(void **state)
{
	const char *labels[] = { "host=web1", NULL };
	struct pdconv_write_options options = {
		.size = sizeof(options), .fields = "ip", .separator = ";", .labels = labels
	};
	struct pdconv *capture = pdconv_open(AWKWARD, NULL);
	char path[32], text[64] = "";
	FILE *file = tmpfile();

	snprintf(path, sizeof(path), "/dev/fd/%d", fileno(file));
	assert_int_equal(pdconv_write(capture, path, "csv", &options), PDCONV_DONE);
	assert_true(fread(text, 1, sizeof(text) - 1, file) > 0);
	assert_true(pd_starts_with(text, "ip;host\r\n0x401000;\"web1\"\r\n"));
	fclose(file);
	pdconv_close(capture);
}

static void a_redacted_capture_has_no_host_or_directories(void **state)
{
	struct pdconv_options options = { .size = sizeof(options),
					  .symfs = "testdata/ppc64/symfs" };

	for (int redacts = 0; redacts < 2; redacts++) {
		options.flags = redacts ? PDCONV_REDACT : 0;
		struct pdconv *capture = pdconv_open("testdata/ppc64/callgraph.data", &options);
		const char *path = redacts ? "/workload" : "/opt/demo/workload";
		size_t count = 0;

		assert_int_equal(!strstr(pdconv_metadata(capture), "\"hostname\": "), redacts);
		assert_int_equal(!strstr(pdconv_metadata(capture), "\"cmdline\": "), redacts);
		for (struct pdconv_sample *sample; (sample = pdconv_next_sample(capture));) {
			const char *symbol = pdconv_sample_text(sample, "symbol");

			if (symbol && !strcmp(symbol, "hot_checksum") && ++count)
				assert_string_equal(pdconv_sample_text(sample, "dso_path"), path);
		}
		assert_true(count);
		pdconv_close(capture);
	}
}

static void several_inputs_give_the_samples_of_each(void **state)
{
	const char *paths[] = { "testdata/made/power8-mem-be.data",
				"testdata/made/power8-mem-le.data", NULL };
	struct pdconv *capture = pdconv_open_all(paths, NULL);
	size_t count = 0;

	for (struct pdconv_sample *sample; (sample = pdconv_next_sample(capture)); count++)
		assert_string_equal(pdconv_sample_text(sample, "input"), paths[count >= 8]);
	assert_int_equal(count, 8 + 6);
	assert_int_equal(pdconv_status(capture), PDCONV_DONE);
	pdconv_close(capture);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(several_inputs_give_the_samples_of_each),
		cmocka_unit_test(samples_come_until_the_caller_stops),
		cmocka_unit_test(names_can_keep_their_signatures),
		cmocka_unit_test(metadata_gains_its_summary_by_converting),
		cmocka_unit_test(failures_name_their_cause),
		cmocka_unit_test(options_from_another_release),
		cmocka_unit_test(an_architecture_can_be_given),
		cmocka_unit_test(metadata_can_be_asked_for_without_end),
		cmocka_unit_test(a_spent_budget_is_not_blamed_on_the_input),
		cmocka_unit_test(samples_are_pulled_through_the_filters),
		cmocka_unit_test(a_tracepoint_has_its_text),
		cmocka_unit_test(a_report_is_a_table),
		cmocka_unit_test(a_redacted_capture_has_no_host_or_directories),
		cmocka_unit_test(diffs_and_checks_give_a_verdict),
		cmocka_unit_test(conversions_take_the_commands_options),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
