#include "format/base/text.h"
#include "writers/xlsx/chart.h"
#include "writers/xlsx/sheet.h"

#define MOST_BARS 15

static int first_of_kind(const struct pd_table *table, enum pd_column_kind kind)
{
	for (size_t i = 0; i < table->columns.count; i++)
		if (table->columns.items[i].kind == kind && table->columns.items[i].label)
			return (int)i;
	return -1;
}

bool pd_xlsx_is_list(const struct pd_document *document, const struct pd_table *table)
{
	return table == document->main || (table->name && !table->hidden && !table->headless &&
					   first_of_kind(table, PD_COLUMN_KEY) >= 0);
}

static bool add_rows(struct pd_sheet *sheet, const struct pd_table *table)
{
	for (size_t row = 0; row < pd_table_row_count(table) && pd_sheet_add_row(sheet); row++)
		for (size_t i = 0; i < table->columns.count; i++)
			pd_sheet_add_cell(sheet, pd_table_cell(table, row, i),
					  table->columns.items[i].kind);
	return !pd_failed(sheet->book->job);
}

/* The rows, counted without the header, and the columns that a chart shows. */
struct bars {
	size_t first_row, end_row;
	int names, lengths;
	const struct pd_name *heading; /* or NULL */
};

static struct pd_span chart_title(struct pd_book *book, const struct pd_table *table,
				  const struct bars *bars)
{
	book->scratch.count = 0;
	pd_buffer_append(&book->scratch, pd_span_of(table->columns.items[bars->lengths].label),
			 book->job);
	if (bars->heading) {
		pd_buffer_append(&book->scratch, pd_span_of(" (%) in "), book->job);
		pd_append_printable(&book->scratch, pd_name_span(bars->heading), book->job);
	}
	return pd_buffer_span(&book->scratch);
}

static bool add_chart(struct pd_sheet *sheet, const struct pd_table *table, const struct bars *bars)
{
	struct pd_bar_chart chart = {
		.title = chart_title(sheet->book, table, bars),
		.first_row = (u32)bars->first_row + 2,
		.last_row = (u32)PD_MIN(bars->end_row, bars->first_row + MOST_BARS) + 1,
		.names = (unsigned)bars->names,
		.lengths = (unsigned)bars->lengths,
	};

	pd_add_chart(sheet->book, sheet->page, &chart);
	return !pd_failed(sheet->book->job);
}

static bool add_charts(struct pd_sheet *sheet, const struct pd_table *table)
{
	int symbol = pd_table_column(table, "symbol");
	struct bars bars = { 0, pd_table_row_count(table),
			     symbol >= 0 ? symbol : first_of_kind(table, PD_COLUMN_KEY),
			     .lengths = first_of_kind(table, PD_COLUMN_SHARE) };

	/* A time series has no top rows. */
	if (bars.names < 0 || bars.lengths < 0 || !bars.end_row || sheet->pages > 1 ||
	    pd_table_column(table, "elapsed") >= 0)
		return true;
	if (!table->sections.count)
		return add_chart(sheet, table, &bars);
	pd_for_each(section, &table->sections) {
		bars.first_row = section->first_row;
		bars.end_row = pd_section_end(table, section);
		bars.heading = section->heading;
		if (bars.end_row > bars.first_row && sheet->page->chart_count < PD_MOST_CHARTS &&
		    !add_chart(sheet, table, &bars))
			return false;
	}
	return true;
}

bool pd_xlsx_add_list(struct pd_book *book, const struct pd_table *table, const char *title)
{
	PD_SCOPED(pd_sheet_free) struct pd_sheet sheet = { book, .title = title };

	pd_for_each(column, &table->columns)
		if (!pd_push(&sheet.header, column->name, book->job))
			return false;
	return pd_sheet_begin(&sheet) && add_rows(&sheet, table) && pd_sheet_end(&sheet) &&
	       add_charts(&sheet, table);
}

/* With a blank row above it. */
static bool start_block(struct pd_sheet *sheet)
{
	return (!sheet->rows || pd_sheet_add_row(sheet)) && pd_sheet_add_row(sheet);
}

static void add_block(struct pd_sheet *sheet, const struct pd_table *table)
{
	if (!start_block(sheet))
		return;
	if (table->title || table->headless)
		pd_sheet_add_heading(sheet, table->title ? table->title : "Overview");
	if (!table->headless && (!table->title || pd_sheet_add_row(sheet)))
		pd_for_each(column, &table->columns)
			pd_sheet_add_heading(sheet, column->label ? column->label : column->name);
	add_rows(sheet, table);
}

static void add_totals(struct pd_sheet *sheet, const struct pd_capture *capture)
{
	if (!capture || !capture->totals.samples || !capture->header.events.count ||
	    !start_block(sheet))
		return;
	pd_sheet_add_heading(sheet, "Event");
	pd_sheet_add_heading(sheet, "Samples");
	pd_sheet_add_heading(sheet, "Period");
	pd_for_each(event, &capture->header.events) {
		if (!pd_event_cost(capture, *event).samples || !pd_sheet_add_row(sheet))
			continue;
		pd_sheet_add_cell(sheet, pd_name_value((*event)->name), PD_COLUMN_KEY);
		pd_sheet_add_cell(sheet, pd_unsigned(pd_event_cost(capture, *event).samples),
				  PD_COLUMN_COUNT);
		pd_sheet_add_cell(sheet, pd_unsigned(pd_event_cost(capture, *event).period),
				  PD_COLUMN_COUNT);
	}
}

static void add_remark(struct pd_sheet *sheet, const char *subject, const struct pd_name *text)
{
	if (!text || !pd_sheet_add_row(sheet))
		return;
	pd_sheet_add_heading(sheet, subject);
	pd_sheet_add_cell(sheet, pd_name_value(text), PD_COLUMN_PLAIN);
}

bool pd_xlsx_add_summary(struct pd_book *book, const struct pd_document *document)
{
	PD_SCOPED(pd_sheet_free) struct pd_sheet sheet = { book, .title = "Summary" };

	if (!pd_sheet_begin(&sheet))
		return false;
	pd_for_each(table, &document->tables)
		if (!(*table)->hidden && !pd_xlsx_is_list(document, *table))
			add_block(&sheet, *table);
	if (document->main)
		add_totals(&sheet, document->capture);
	pd_sheet_add_row(&sheet);
	pd_for_each(table, &document->tables)
		add_remark(&sheet, (*table)->title ? (*table)->title : "Note", (*table)->footnote);
	/* By index, since cutting a long one adds another. */
	for (size_t i = 0; i < document->notes->count; i++)
		add_remark(&sheet, "Warning", document->notes->items[i].text);
	return pd_sheet_end(&sheet);
}
