#include "convert/pdconv.h"
#include "tests/support/unit.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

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

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(samples_come_until_the_caller_stops),
		cmocka_unit_test(metadata_gains_its_summary_by_converting),
		cmocka_unit_test(failures_name_their_cause),
		cmocka_unit_test(options_from_another_release),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
