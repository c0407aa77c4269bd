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

/* Runs of every length from 1 to 200 start and end all over the blocks of a column. */
static void repeated_cells_read_back(void **state)
{
	static const struct pd_column columns[] = { { .name = "run" }, { .name = "row" }, { 0 } };
	struct pd_job job = { 0 };
	PD_SCOPED(pd_document_free) struct pd_document document = { .job = &job };
	struct pd_table *table = pd_document_add_table(&document, NULL, columns);
	size_t row = 0;

	for (u64 run = 1; run <= 200; run++) {
		for (u64 i = 0; i < run; i++) {
			struct pd_value cells[] = { pd_number(run % 2 ? PD_HEX : PD_UNSIGNED,
							      run / 2),
						    pd_unsigned(pd_table_row_count(table)) };

			assert_true(pd_table_add_row(table, cells, &job));
		}
	}
	assert_int_equal(pd_table_row_count(table), 200 * 201 / 2);
	assert_int_equal(table->cells.items[0].values.count, 200);
	for (u64 run = 1; run <= 200; run++) {
		for (u64 i = 0; i < run; i++, row++) {
			assert_int_equal(pd_table_cell(table, row, 0).kind,
					 run % 2 ? PD_HEX : PD_UNSIGNED);
			assert_int_equal(pd_table_cell(table, row, 0).number, run / 2);
			assert_int_equal(pd_table_cell(table, row, 1).number, row);
		}
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(decimals_round_as_printf_does),
					    cmocka_unit_test(repeated_cells_read_back) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
