#include "writers/csv/table.h"

#include "writers/csv/cells.h"

static void write_table(struct pd_csv *csv, const struct pd_table *table)
{
	pd_for_each(column, &table->columns)
		pd_csv_heading(csv, column->name);
	pd_csv_end_row(csv);
	for (size_t row = 0; row < pd_table_row_count(table); row++) {
		for (size_t column = 0; column < table->columns.count; column++)
			pd_csv_cell(csv, pd_table_row(table, row)[column]);
		pd_csv_end_row(csv);
	}
}

bool pd_write_csv_document(const struct pd_target *target, const struct pd_document *document)
{
	PD_SCOPED(pd_csv_free) struct pd_csv csv = { 0 };

	if (!document->main)
		return pd_fail(target->output->job, PD_BAD_USAGE,
			       "%s holds one table, and this command has several; try -f json",
			       target->writer->name);
	pd_csv_check_length(target, pd_table_row_count(document->main));
	if (pd_csv_init(&csv, target))
		write_table(&csv, document->main);
	return !pd_failed(target->output->job);
}
