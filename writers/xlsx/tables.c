#ifdef PD_HAVE_XLSXWRITER

#include "format/base/text.h"
#include "writers/xlsx/sheet.h"

#define MOST_CHARTS 8
#define MOST_BARS 15
#define CHART_SCALE 1.5
#define TITLE_POINTS 11
#define GAP_PERCENT 40
#define ROWS_PER_CHART 23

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

/* A title that started with the capture's text could be taken for a formula. */
static const char *chart_title(struct pd_book *book, const struct pd_table *table,
			       const struct bars *bars)
{
	book->scratch.count = 0;
	pd_buffer_append(&book->scratch, pd_span_of(table->columns.items[bars->lengths].label),
			 book->job);
	if (bars->heading) {
		pd_buffer_append(&book->scratch, pd_span_of(" (%) in "), book->job);
		pd_append_printable(&book->scratch, pd_name_span(bars->heading), book->job);
	}
	return (const char *)pd_escape_once(&book->texts, pd_buffer_span(&book->scratch)).data;
}

static bool add_chart(struct pd_sheet *sheet, const struct pd_table *table, const struct bars *bars,
		      u32 place)
{
	struct pd_book *book = sheet->book;
	const struct pd_xlsx_library *lib = &book->lib;
	lxw_chart *chart = lib->workbook_add_chart(book->workbook, LXW_CHART_BAR);
	lxw_chart_series *series = chart ? lib->chart_add_series(chart, NULL, NULL) : NULL;
	lxw_chart_options options = { .x_scale = CHART_SCALE, .y_scale = CHART_SCALE };
	u32 first = (u32)bars->first_row + 1,
	    last = (u32)PD_MIN(bars->end_row, bars->first_row + MOST_BARS);

	if (!series)
		return pd_no_memory(book->job);
	lib->chart_series_set_categories(series, sheet->title, first, (u16)bars->names, last,
					 (u16)bars->names);
	lib->chart_series_set_values(series, sheet->title, first, (u16)bars->lengths, last,
				     (u16)bars->lengths);
	lib->chart_title_set_name(chart, chart_title(book, table, bars));
	lib->chart_title_set_name_font(chart,
				       &(lxw_chart_font){ .size = TITLE_POINTS, .bold = LXW_TRUE });
	lib->chart_set_series_gap(chart, GAP_PERCENT);
	lib->chart_legend_set_position(chart, LXW_CHART_LEGEND_NONE);
	lib->chart_axis_set_reverse(chart->y_axis);
	return pd_book_check(book, lib->worksheet_insert_chart_opt(
					   sheet->page, 1 + place * ROWS_PER_CHART,
					   (u16)(table->columns.count + 1), chart, &options));
}

static bool add_charts(struct pd_sheet *sheet, const struct pd_table *table)
{
	int symbol = pd_table_column(table, "symbol");
	struct bars bars = { 0, pd_table_row_count(table),
			     symbol >= 0 ? symbol : first_of_kind(table, PD_COLUMN_KEY),
			     .lengths = first_of_kind(table, PD_COLUMN_SHARE) };
	u32 count = 0;

	/* A time series has no top rows. */
	if (bars.names < 0 || bars.lengths < 0 || !bars.end_row || sheet->pages > 1 ||
	    pd_table_column(table, "elapsed") >= 0)
		return true;
	if (!table->sections.count)
		return add_chart(sheet, table, &bars, 0);
	pd_for_each(section, &table->sections) {
		bars.first_row = section->first_row;
		bars.end_row = pd_section_end(table, section);
		bars.heading = section->heading;
		if (bars.end_row > bars.first_row && count < MOST_CHARTS &&
		    !add_chart(sheet, table, &bars, count++))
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
#endif
