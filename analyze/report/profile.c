/* Where the time went: the period of each row's own samples, and of all that it called. */
#include "analyze/report/analyzer.h"

#include "format/base/text.h"

/* With --children, @all also has the samples of what it called. */
struct profile_row {
	struct pd_row all;
	u64 own_samples, own_period;
	u64 last_sample; /* so that recursion counts once */
};

static const char *lacks(const struct pd_report_options *options, const struct pd_capture *capture)
{
	if (options->children &&
	    !(pd_capture_sample_types(capture) & (PD_SAMPLE_CALLCHAIN | PD_SAMPLE_STACK_USER)))
		return "it has no call chains, which --children needs; record with "
		       "'perf record -g'";
	return NULL;
}

static bool begin(struct pd_report *report)
{
	report->consumer.parts |= report->options.children ? PD_PART_CALLCHAIN : 0;
	return true;
}

static void count_own(struct profile_row *row, u64 period)
{
	pd_row_count(&row->all, period);
	row->own_samples++;
	pd_add(&row->own_period, period);
}

static bool add_callers(struct pd_report *report, const struct pd_sample *sample, u64 serial)
{
	for (size_t i = 0; i < sample->depth; i++) {
		struct pd_site site = { sample, .frame = &sample->callchain[i] };
		struct profile_row *row = pd_tally_row(&report->tally, sample->event->index, &site);

		if (!row)
			return false;
		if (row->last_sample != serial)
			pd_row_count(&row->all, sample->period);
		row->last_sample = serial;
	}
	return true;
}

static bool add_sample(struct pd_report *report, const struct pd_sample *sample)
{
	struct pd_site site = { sample, .frame = &sample->frame };
	struct profile_row *row = pd_tally_row(&report->tally, sample->event->index, &site);

	if (!row)
		return false;
	struct profile_row *total = pd_tally_total(&report->tally, &row->all);

	count_own(row, sample->period);
	count_own(total, sample->period);
	row->last_sample = total->own_samples;
	return !report->options.children || add_callers(report, sample, total->own_samples);
}

static void fill(const struct pd_report *report, const void *row_address, const void *total_address,
		 struct pd_value *cells)
{
	const struct profile_row *row = row_address, *total = total_address;

	if (report->options.children) {
		*cells++ = pd_percent(row->all.cost, total->own_period);
		*cells++ = pd_unsigned(row->all.samples);
		*cells++ = pd_unsigned(row->all.cost);
	}
	*cells++ = pd_percent(row->own_period, total->own_period);
	*cells++ = pd_unsigned(row->own_samples);
	*cells = pd_unsigned(row->own_period);
}

static const struct pd_name *describe(const struct pd_report *report, const void *total_address)
{
	const struct pd_row *total = total_address;
	char samples[PD_GROUPED_SIZE], period[PD_GROUPED_SIZE];

	return pd_capture_format(report->capture, "%s sample%s, total period %s",
				 pd_grouped(total->samples, samples), pd_plural(total->samples),
				 pd_grouped(total->cost, period));
}

static bool finish(struct pd_report *report)
{
	static const struct pd_column own[] = {
		{ "overhead", "Overhead", PD_COLUMN_SHARE },
		{ "samples", "Samples", PD_COLUMN_COUNT },
		{ "period", "Period", PD_COLUMN_COUNT },
		{ 0 },
	};
	static const struct pd_column with_children[] = {
		{ "children", "Children", PD_COLUMN_SHARE },
		{ "children_samples", NULL, PD_COLUMN_COUNT },
		{ "children_period", NULL, PD_COLUMN_COUNT },
		{ "overhead", "Self", PD_COLUMN_SHARE },
		{ "samples", "Samples", PD_COLUMN_COUNT },
		{ "period", NULL, PD_COLUMN_COUNT },
		{ 0 },
	};
	struct pd_measures measures = { { report->options.children ? with_children : own },
					fill,
					describe };

	return pd_report_tabulate(report, &measures);
}

const struct pd_analyzer pd_profile_analyzer = {
	.name = "profile",
	.default_keys = "comm,dso,symbol",
	.row_size = sizeof(struct profile_row),
	.lacks = lacks,
	.begin = begin,
	.sample = add_sample,
	.finish = finish,
};
