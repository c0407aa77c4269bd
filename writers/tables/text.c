/* Tables as aligned text. */
#include "format/base/text.h"
#include "writers/writer.h"

#include <uniwidth.h>

#define COLUMN_GAP 2

struct layout {
	struct pd_output *output;
	const struct pd_table *table;
	size_t *widths;
	bool *is_numeric;
	struct pd_buffer plain, shown;
};

/* Leaves the cell's text in layout->shown, and returns how wide it is. */
static size_t render(struct layout *layout, struct pd_value value)
{
	layout->plain.count = layout->shown.count = 0;
	pd_append_value(&layout->plain, value, '.', layout->output->error);
	pd_append_printable(&layout->shown, pd_buffer_span(&layout->plain), layout->output->error);
	return (size_t)u8_width(pd_buffer_span(&layout->shown).data, layout->shown.count, "UTF-8");
}

/* Row 0 is the heading. */
static struct pd_value cell_at(const struct pd_table *table, size_t row, size_t column)
{
	if (row)
		return pd_table_row(table, row - 1)[column];
	return pd_span_value(PD_TEXT, pd_span_of(table->columns.items[column].label));
}

static void measure(struct layout *layout)
{
	const struct pd_table *table = layout->table;

	for (size_t row = table->headless; row <= pd_table_row_count(table); row++) {
		for (size_t column = 0; column < table->columns.count; column++) {
			struct pd_value value = cell_at(table, row, column);
			size_t width = render(layout, value);

			layout->widths[column] = PD_MAX(layout->widths[column], width);
			layout->is_numeric[column] |=
				!table->headless &&
				(value.kind == PD_UNSIGNED || value.kind == PD_SIGNED);
		}
	}
}

static void write_row(struct layout *layout, size_t row)
{
	size_t blanks = 0;

	for (size_t column = 0; column < layout->table->columns.count; column++) {
		size_t spare = layout->widths[column] -
			       render(layout, cell_at(layout->table, row, column));

		blanks += layout->is_numeric[column] ? spare : 0;
		for (; layout->shown.count && blanks; blanks--)
			pd_output_char(layout->output, ' ');
		pd_output_write(layout->output, pd_buffer_span(&layout->shown));
		blanks += COLUMN_GAP + (layout->is_numeric[column] ? 0 : spare);
	}
	pd_output_char(layout->output, '\n');
}

static void write_table(struct pd_output *output, const struct pd_table *table)
{
	PD_AUTO_FREE size_t *widths =
		pd_alloc(table->columns.count, sizeof(*widths), output->error);
	PD_AUTO_FREE bool *is_numeric =
		pd_alloc(table->columns.count, sizeof(*is_numeric), output->error);
	struct layout layout = { output, table, widths, .is_numeric = is_numeric };

	if (!widths || !is_numeric)
		return;
	measure(&layout);
	if (table->title)
		pd_output_format(output, "%s\n", table->title);
	for (size_t row = table->headless;
	     row <= pd_table_row_count(table) && !pd_failed(output->error); row++)
		write_row(&layout, row);
	pd_buffer_free(&layout.plain);
	pd_buffer_free(&layout.shown);
}

static bool write_document(const struct pd_write_job *job, const struct pd_document *document)
{
	pd_for_each(table, &document->tables) {
		pd_output_text(job->output, table == document->tables.items ? "" : "\n");
		write_table(job->output, *table);
	}
	return !pd_failed(job->output->error);
}

const struct pd_writer pd_text_writer = {
	.name = "text",
	.extensions = { ".txt" },
	.summary = "aligned tables",
	.write_document = write_document,
};
