/* From the rows that a report added up to its main table. */
#include "analyze/report/analyzer.h"
#include "format/base/text.h"

/* Ranked rows lie all over memory, and waiting for many takes little longer than for one. */
#define FETCHED_TOGETHER 64

struct tabulator {
	struct pd_report *report;
	const struct pd_measures *measures;
	struct pd_table *main, *totals;
	size_t leading_keys; /* "elapsed", if it is the first */
	size_t counts[2];    /* of the measures before and after the keys */
	size_t rows_cut;
};

static size_t count_columns(const struct pd_column *columns)
{
	size_t count = 0;

	while (columns && columns[count].name)
		count++;
	return count;
}

static bool add_key_columns(struct tabulator *tabulator, size_t first, size_t end)
{
	const struct pd_keys *keys = &tabulator->report->hists.keys;

	for (size_t i = first; i < end; i++)
		if (!pd_push(&tabulator->main->columns, pd_key_column(&keys->items[i]),
			     keys->context.job))
			return false;
	return true;
}

static bool add_tables(struct tabulator *tabulator)
{
	static const struct pd_column event[] = { { .name = "event" }, { 0 } };
	static const struct pd_column rows[] = { { .name = "rows" },
						 { .name = "rows_cut" },
						 { 0 } };
	struct pd_report *report = tabulator->report;
	struct pd_job *job = report->capture->job;
	const struct pd_column *const *columns = tabulator->measures->columns;

	tabulator->main = pd_document_add_table(report->document, NULL, event);
	tabulator->totals = pd_document_add_table(report->document, NULL, event);
	if (!tabulator->main || !tabulator->totals)
		return false;
	report->document->main = tabulator->main;
	tabulator->main->name = report->analyzer->name;
	tabulator->totals->name = "totals";
	tabulator->totals->hidden = true;
	return add_key_columns(tabulator, 0, tabulator->leading_keys) &&
	       pd_table_add_columns(tabulator->main, columns[0], job) &&
	       add_key_columns(tabulator, tabulator->leading_keys, report->hists.keys.count) &&
	       pd_table_add_columns(tabulator->main, columns[1], job) &&
	       pd_table_add_columns(tabulator->totals, columns[0], job) &&
	       pd_table_add_columns(tabulator->totals, rows, job);
}

static struct pd_value event_of(const struct pd_report *report, const struct pd_row *row)
{
	return pd_name_value(report->capture->header.events.items[row->section]->name);
}

static struct pd_value *put_cells(struct pd_value *out, const struct pd_value *cells, size_t count)
{
	return mempcpy(out, cells, count * sizeof(*cells));
}

static bool add_row(struct tabulator *tabulator, const struct pd_row *row)
{
	const struct pd_report *report = tabulator->report;
	struct pd_value measured[PD_MAX_MEASURES], cells[1 + PD_MAX_MEASURES + PD_MAX_KEYS];
	struct pd_value *out = cells;
	size_t leading = tabulator->leading_keys;

	tabulator->measures->fill(report, row, pd_hists_total(&report->hists, row), measured);
	*out++ = event_of(report, row);
	out = pd_put_row_keys(out, &report->hists, row, 0, leading);
	out = put_cells(out, measured, tabulator->counts[0]);
	out = pd_put_row_keys(out, &report->hists, row, leading, report->hists.keys.count);
	put_cells(out, measured + tabulator->counts[0], tabulator->counts[1]);
	size_t index = pd_table_row_count(tabulator->main);

	return pd_table_add_row(tabulator->main, cells, report->capture->job) &&
	       (!tabulator->measures->kept ||
		tabulator->measures->kept(tabulator->report, row, index));
}

static bool add_total(struct tabulator *tabulator, const struct pd_row *total, size_t rows,
		      size_t rows_cut)
{
	const struct pd_report *report = tabulator->report;
	struct pd_value cells[PD_MAX_MEASURES + 3] = { event_of(report, total) };

	tabulator->measures->fill(report, total, total, cells + 1);
	cells[1 + tabulator->counts[0]] = pd_unsigned(rows);
	cells[2 + tabulator->counts[0]] = pd_unsigned(rows_cut);
	return pd_table_add_row(tabulator->totals, cells, report->capture->job);
}

static bool add_heading(struct tabulator *tabulator, const struct pd_row *total)
{
	struct pd_capture *capture = tabulator->report->capture;
	const struct pd_name *event = event_of(tabulator->report, total).name;
	const struct pd_measures *measures = tabulator->measures;
	const struct pd_name *description =
		measures->describe
			? measures->describe(tabulator->report, total)
			: pd_intern_format(capture->job, "%s sample%s, total %s %s",
					   pd_grouped(total->samples), pd_plural(total->samples),
					   measures->cost_name, pd_grouped(total->cost));

	if (total->cost == UINT64_MAX)
		pd_capture_warn(capture, "the total of %s passes 64 bits, so its shares are wrong",
				event->text);
	return description && pd_table_add_section(tabulator->main,
						   pd_intern_format(capture->job, "%s: %s",
								    event->text, description->text),
						   capture->job);
}

static bool is_cut(const struct pd_report_options *options, const struct pd_row *row,
		   const struct pd_row *total, size_t rank)
{
	return (options->top && rank >= options->top) ||
	       100 * (double)row->cost < options->percent_limit * (double)total->cost;
}

/* --top counts afresh in each interval. */
static bool add_section(struct tabulator *tabulator, struct pd_row *const *rows, size_t count)
{
	const struct pd_report *report = tabulator->report;
	const struct pd_row *total = pd_hists_total(&report->hists, rows[0]);
	size_t rows_cut = 0;

	if (!add_heading(tabulator, total))
		return false;
	for (size_t i = 0, rank = 0; i < count; i++, rank++) {
		if (i % FETCHED_TOGETHER == 0)
			pd_prefetch_rows(&report->hists, rows + i,
					 PD_MIN(FETCHED_TOGETHER, count - i));
		if (i &&
		    pd_compare_rows(&report->hists, rows[i - 1], rows[i], tabulator->leading_keys))
			rank = 0;
		if (is_cut(&report->options, rows[i], total, rank))
			rows_cut++;
		else if (!add_row(tabulator, rows[i]))
			return false;
	}
	tabulator->rows_cut += rows_cut;
	return add_total(tabulator, total, count, rows_cut);
}

static bool note_cut(struct tabulator *tabulator)
{
	struct pd_report *report = tabulator->report;
	size_t count = tabulator->rows_cut;

	if (count)
		tabulator->main->footnote =
			pd_intern_format(report->capture->job, "%s smaller row%s left out.",
					 pd_grouped(count), count == 1 ? " is" : "s are");
	return pd_document_add_fact(report->document, NULL, "rows_cut", pd_boolean(count != 0));
}

bool pd_report_tabulate(struct pd_report *report, const struct pd_measures *measures)
{
	struct pd_hists *hists = &report->hists;
	struct tabulator tabulator = {
		report,
		measures,
		.leading_keys = pd_keys_find(&hists->keys, "elapsed") == 0,
		.counts = { count_columns(measures->columns[0]),
			    count_columns(measures->columns[1]) },
	};

	if (!add_tables(&tabulator) || !pd_rank_rows(hists, tabulator.leading_keys))
		return false;
	for (size_t first = 0, end = 0; first < hists->rows.count; first = end) {
		while (end < hists->rows.count &&
		       hists->rows.items[end]->section == hists->rows.items[first]->section)
			end++;
		if (!add_section(&tabulator, hists->rows.items + first, end - first))
			return false;
	}
	return note_cut(&tabulator);
}

const struct pd_name *pd_describe_ipc(struct pd_capture *capture, u64 instructions, u64 cycles,
				      const struct pd_name *method)
{
	PD_SCOPED(pd_buffer_free) struct pd_buffer ratio = { 0 };

	if (!method || !pd_append_cell(&ratio, pd_ratio((double)instructions, (double)cycles),
				       PD_COLUMN_DECIMAL, capture->job))
		return NULL;
	return pd_intern_format(capture->job, "IPC %s, %s instructions in %s cycles (method: %s)",
				instructions && cycles ? pd_buffer_text(&ratio) : "unknown",
				pd_grouped(instructions), pd_grouped(cycles), method->text);
}
