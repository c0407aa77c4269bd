/* The counts of a 'perf stat record' file: by the keys, in all, and by CPU. */
#include "analyze/report/analyzer.h"

#include <inttypes.h>

/* Its cost is the count, scaled for multiplexing. */
struct stat_row {
	struct pd_row base;
	u64 raw, enabled, running;
};

/* Beside the main table, where that does not say the same. */
struct stat_state {
	struct pd_hists totals, by_cpu;
};

static const char *lacks(const struct pd_report_options *options, const struct pd_capture *capture)
{
	return pd_capture_holds_counts(capture)
		       ? NULL
		       : "it has no counts; record with 'perf stat record -o FILE -- COMMAND'";
}

static bool begin(struct pd_report *report)
{
	struct stat_state *state = report->state;

	state->totals = state->by_cpu = pd_hists_of(report->capture, sizeof(struct stat_row));
	return pd_keys_add(&state->by_cpu.keys, "cpu");
}

static void count_in_row(struct stat_row *row, const struct pd_sample *count)
{
	pd_row_count(&row->base, count->period);
	pd_add_capped(&row->raw, count->details->count);
	pd_add_capped(&row->enabled, count->details->time_enabled);
	pd_add_capped(&row->running, count->details->time_running);
}

static bool count_in(struct pd_hists *hists, const struct pd_sample *count)
{
	struct pd_site site = pd_site_of(count);
	struct stat_row *row = pd_hists_row(hists, count->event->index, &site);

	if (row) {
		count_in_row(row, count);
		count_in_row(pd_hists_total(hists, &row->base), count);
	}
	return row;
}

static bool add_count(struct pd_report *report, const struct pd_sample *count)
{
	struct stat_state *state = report->state;

	return count_in(&report->hists, count) && count_in(&state->totals, count) &&
	       count_in(&state->by_cpu, count);
}

/* A counter that never got its turn counted nothing, which is not 0. One whose task slept did. */
static bool was_counted(const struct stat_row *row, const struct stat_row *total)
{
	return row->running || row->raw || (!row->enabled && total->running);
}

static bool add_row(struct pd_table *table, const struct pd_hists *hists,
		    const struct stat_row *row)
{
	const struct pd_event *event = hists->capture->header.events.items[row->base.section];
	bool is_counted = was_counted(row, pd_hists_total(hists, &row->base));
	bool is_scaled = is_counted && event->scale != 0 && event->scale != 1;
	struct pd_value cells[PD_MAX_KEYS + PD_MAX_MEASURES];
	struct pd_value *out = pd_put_row_keys(cells, hists, &row->base, 0, hists->keys.count);

	*out++ = pd_name_value(event->name);
	*out++ = is_counted ? pd_unsigned(row->base.cost) : PD_NO_VALUE;
	*out++ = pd_unsigned(row->enabled);
	*out++ = pd_unsigned(row->running);
	*out++ = pd_unsigned(row->raw);
	*out++ = is_scaled ? pd_real((double)row->base.cost * event->scale) : PD_NO_VALUE;
	*out++ = pd_name_value(event->unit && event->unit->length ? event->unit : NULL);
	*out = pd_percent(row->running, row->enabled);
	return pd_table_add_row(table, cells, hists->keys.context.job);
}

static int compare_rows(const void *first_address, const void *second_address, void *context)
{
	const struct pd_row *first = *(struct pd_row *const *)first_address;
	const struct pd_row *second = *(struct pd_row *const *)second_address;
	const struct pd_hists *hists = context;
	int order = pd_compare_rows(hists, first, second, hists->keys.count);

	return order ? order : PD_COMPARE(first->section, second->section);
}

static struct pd_table *add_table(struct pd_document *document, struct pd_hists *hists,
				  const char *name, const char *title)
{
	static const struct pd_column measures[] = {
		{ "event", "Event", PD_COLUMN_PLAIN },
		{ "count", "Count", PD_COLUMN_COUNT },
		{ "enabled", NULL, PD_COLUMN_COUNT },
		{ "running", NULL, PD_COLUMN_COUNT },
		{ "raw_count", NULL, PD_COLUMN_COUNT },
		{ "value", "Value", PD_COLUMN_DECIMAL },
		{ "unit", "Unit", PD_COLUMN_PLAIN },
		{ "running_share", "Counted for", PD_COLUMN_PERCENT },
		{ 0 },
	};
	struct pd_job *job = document->job;
	struct pd_table *table = pd_document_add_table(document, title, NULL);

	for (size_t i = 0; table && i < hists->keys.count; i++)
		(void)pd_push(&table->columns, pd_key_column(&hists->keys.items[i]), job);
	if (!table || !pd_table_add_columns(table, measures, job) || pd_failed(job))
		return NULL;
	table->name = name;
	if (hists->rows.count)
		qsort_r(hists->rows.items, hists->rows.count, sizeof(struct pd_row *), compare_rows,
			hists);
	pd_for_each(row, &hists->rows)
		if (!add_row(table, hists, (const struct stat_row *)*row))
			return NULL;
	return table;
}

static bool finish(struct pd_report *report)
{
	struct stat_state *state = report->state;
	struct pd_document *document = report->document;
	const struct pd_keys *keys = &report->hists.keys;
	u64 elapsed = report->counts.elapsed;

	document->main = add_table(document, &report->hists, "stat", NULL);
	if ((report->counts.recorded & PD_SAMPLE_CPU) && pd_keys_find(keys, "cpu") < 0)
		add_table(document, &state->by_cpu, "cpus", "By CPU");
	struct pd_table *totals = add_table(document, &state->totals, "totals", "In all");

	if (pd_failed(report->capture->job))
		return false;
	totals->hidden = !keys->count;
	if (elapsed)
		document->main->footnote = pd_intern_format(
			report->capture->job, "%" PRIu64 ".%09" PRIu64 " seconds elapsed",
			elapsed / PD_NS_PER_SECOND, elapsed % PD_NS_PER_SECOND);
	return pd_document_add_fact(document, NULL, "elapsed",
				    elapsed ? pd_number(PD_SECONDS, elapsed) : PD_NO_VALUE) &&
	       pd_document_add_fact(document, NULL, "rows_cut", pd_boolean(false));
}

static void release(void *address)
{
	struct stat_state *state = address;

	pd_hists_free(&state->totals);
	pd_hists_free(&state->by_cpu);
}

const struct pd_analyzer pd_stat_analyzer = {
	.name = "stat",
	.state_size = sizeof(struct stat_state),
	.row_size = sizeof(struct stat_row),
	.lacks = lacks,
	.begin = begin,
	.sample = add_count,
	.finish = finish,
	.release = release,
};
