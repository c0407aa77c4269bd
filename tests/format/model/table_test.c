#include "format/model/table.h"
#include "tests/support/unit.h"

#include <stdio.h>

/* Thousandths include every tie, and doubles just above and below one. */
static void decimals_round_as_printf_does(void **state)
{
	static const double wholes[] = { 0, 1, 99, 12345678, 0x1p45, 0x1p63 };
	struct pd_job job = { 0 };
	PD_SCOPED(pd_buffer_free) struct pd_buffer text = { 0 };
	char expected[64];

	for (size_t i = 0; i < PD_COUNT(wholes); i++) {
		for (int thousandths = -2000; thousandths <= 2000; thousandths++) {
			double real = wholes[i] + thousandths / 1000.0;

			text.count = 0;
			assert_true(pd_append_cell(&text, pd_real(real), PD_COLUMN_CHANGE, &job));
			snprintf(expected, sizeof(expected), "%+.2f%%", real);
			assert_string_equal(pd_buffer_text(&text), expected);
		}
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(decimals_round_as_printf_does) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
