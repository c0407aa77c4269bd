#include "format/base/digits.h"
#include "tests/support/unit.h"

#include <inttypes.h>
#include <stdio.h>

static void expect_like_printf(u64 value)
{
	char ours[PD_NUMBER_ROOM], theirs[PD_NUMBER_ROOM];

	*pd_put_unsigned(ours, value) = 0;
	snprintf(theirs, sizeof(theirs), "%" PRIu64, value);
	assert_string_equal(ours, theirs);
	*pd_put_signed(ours, (s64)value) = 0;
	snprintf(theirs, sizeof(theirs), "%" PRId64, (s64)value);
	assert_string_equal(ours, theirs);
	*pd_put_hex(ours, value) = 0;
	snprintf(theirs, sizeof(theirs), "0x%" PRIx64, value);
	assert_string_equal(ours, theirs);
}

static void numbers_around_every_change_of_length(void **state)
{
	u64 power_of_ten = 1;

	for (int digits = 1; digits <= 20; digits++, power_of_ten *= 10)
		for (u64 near = power_of_ten - 2; near != power_of_ten + 2; near++)
			expect_like_printf(near);
	for (int bit = 0; bit < 64; bit++) {
		expect_like_printf(PD_BIT(bit));
		expect_like_printf(PD_BIT(bit) - 1);
	}
}

static void random_numbers(void **state)
{
	u64 seed = 1;

	for (int i = 0; i < 100000; i++)
		expect_like_printf(next_random(&seed) >> i % 64);
}

static void seconds_keep_nine_decimals(void **state)
{
	char text[PD_NUMBER_ROOM];

	*pd_put_seconds(text, 12000000345, '.') = 0;
	assert_string_equal(text, "12.000000345");
	*pd_put_seconds(text, -999999999, ',') = 0;
	assert_string_equal(text, "-0,999999999");
	*pd_put_seconds(text, INT64_MIN, '.') = 0;
	assert_string_equal(text, "-9223372036.854775808");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(numbers_around_every_change_of_length),
		cmocka_unit_test(random_numbers),
		cmocka_unit_test(seconds_keep_nine_decimals),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
