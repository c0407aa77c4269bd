/* Where the time went: the period of each row's own samples, and of all that it called. */
#include "analyze/report/analyzer.h"

/* With --children. Without, a row is just a struct pd_row, which takes less of the cache. */
struct caller_row {
	struct pd_row all; /* its own samples, and those of what it called */
	struct pd_row own;
	u64 last_sample; /* so that recursion counts once */
};

static const char *lacks(const struct pd_report_options *options, const struct pd_capture *capture)
{
	if (options->children && !(pd_header_sample_types(&capture->header) &
				   (PD_SAMPLE_CALLCHAIN | PD_SAMPLE_STACK_USER)))
		return "it has no call chains, which --children needs; record with "
		       "'perf record -g'";
	return NULL;
}

static bool begin(struct pd_report *report)
{
	if (report->options.children) {
		report->consumer.parts |= PD_PART_CALLCHAIN;
		report->hists.row_size = sizeof(struct caller_row);
	}
	return true;
}

static bool add_with_callers(struct pd_report *report, const struct pd_sample *sample)
{
	struct pd_site own_site = pd_site_of(sample);
	struct caller_row *callee = pd_hists_row(&report->hists, sample->event->index, &own_site);

	if (!callee)
		return false;
	struct caller_row *total = pd_hists_total(&report->hists, &callee->all);

	pd_row_count(&callee->all, sample->period);
	pd_row_count(&callee->own, sample->period);
	pd_row_count(&total->own, sample->period);
	pd_row_count(&total->all, sample->period);
	callee->last_sample = total->own.samples;
	for (size_t i = 0; i < sample->depth; i++) {
		struct pd_site site = { .sample = sample, .frame = &pd_callchain(sample)[i] };
		struct caller_row *row = pd_hists_row(&report->hists, sample->event->index, &site);

		if (!row)
			return false;
		if (row->last_sample != total->own.samples)
			pd_row_count(&row->all, sample->period);
		row->last_sample = total->own.samples;
	}
	return true;
}

static bool add_samples(struct pd_report *report, const struct pd_sample *samples, size_t count)
{
	if (!report->options.children)
		return pd_hists_count_periods(&report->hists, samples, count);
	for (size_t i = 0; i < count; i++)
		if (!add_with_callers(report, &samples[i]))
			return false;
	return true;
}

static struct pd_value *put_sums(struct pd_value *cells, const struct pd_row *row, u64 total)
{
	*cells++ = pd_percent(row->cost, total);
	*cells++ = pd_unsigned(row->samples);
	*cells++ = pd_unsigned(row->cost);
	*cells++ = pd_effective_samples(row);
	return cells;
}

static void fill(const struct pd_report *report, const void *row, const void *total,
		 struct pd_value *cells)
{
	u64 period = ((const struct pd_row *)total)->cost;

	cells = put_sums(cells, row, period);
	if (report->options.children)
		put_sums(cells, &((const struct caller_row *)row)->own, period);
}

static bool finish(struct pd_report *report)
{
	static const struct pd_column own[] = {
		{ "overhead", "Overhead", PD_COLUMN_SHARE },
		{ "samples", "Samples", PD_COLUMN_COUNT },
		{ "period", "Period", PD_COLUMN_COUNT },
		{ "effective_samples", NULL, PD_COLUMN_DECIMAL },
		{ 0 },
	};
	static const struct pd_column with_children[] = {
		{ "children", "Children", PD_COLUMN_SHARE },
		{ "children_samples", NULL, PD_COLUMN_COUNT },
		{ "children_period", NULL, PD_COLUMN_COUNT },
		{ "children_effective_samples", NULL, PD_COLUMN_DECIMAL },
		{ "overhead", "Self", PD_COLUMN_SHARE },
		{ "samples", "Samples", PD_COLUMN_COUNT },
		{ "period", NULL, PD_COLUMN_COUNT },
		{ "effective_samples", NULL, PD_COLUMN_DECIMAL },
		{ 0 },
	};
	struct pd_measures measures = { { report->options.children ? with_children : own },
					fill,
					.cost_name = "period" };

	return pd_report_tabulate(report, &measures);
}

const struct pd_analyzer pd_profile_analyzer = {
	.name = "profile",
	.default_keys = "comm,dso,symbol",

	.row_size = sizeof(struct pd_row),
	.lacks = lacks,
	.begin = begin,
	.samples = add_samples,
	.finish = finish,
};
