/* Where the time went: the period of each row's own samples, and of all that it called. */
#include "analyze/report/analyzer.h"
#include "analyze/report/call_trees.h"
#include "format/base/index.h"

/* As in perf. */
#define DEFAULT_CALL_LIMIT 0.5

/* With --children. Without, a row is just a struct pd_row, which takes less of the cache. */
struct caller_row {
	struct pd_row all; /* its own samples, and those of what it called */
	struct pd_row own;
	u64 last_sample; /* so that recursion counts once */
};

struct profile {
	struct pd_filter symbols; /* with --children, --symbol picks frames and not samples */
	struct pd_call_trees trees;
	PD_VECTOR(const struct pd_row *) rows; /* of one sample's frames, where they first appear */
	struct pd_table *calls;
	bool shows_source;
	struct pd_hash frames; /* one for each row that is to show its source */
};

static const char *lacks(const struct pd_report_options *options, const struct pd_capture *capture)
{
	if (pd_header_sample_types(&capture->header) & (PD_SAMPLE_CALLCHAIN | PD_SAMPLE_STACK_USER))
		return NULL;
	if (options->children)
		return "it has no call chains, which --children needs; record with "
		       "'perf record -g'";
	return options->calls
		       ? "it has no call chains, which -g needs; record with 'perf record -g'"
		       : NULL;
}

static bool begin(struct pd_report *report)
{
	const struct pd_report_options *options = &report->options;
	const char *symbols = options->filter.lists[PD_FILTER_SYMBOL];
	struct profile *profile = report->state;
	double limit = options->percent_limit > 0 ? options->percent_limit : DEFAULT_CALL_LIMIT;

	profile->trees = (struct pd_call_trees){
		.job = report->capture->job,
		.callers_first = options->calls == PD_CALLERS_FIRST ||
				 (options->calls == PD_CALLS_AS_USUAL && options->children),
		.limit = options->call_limit != 0 ? options->call_limit : limit
	};
	profile->shows_source = symbols && options->source_text &&
				pd_keys_find(&report->hists.keys, "srcline") >= 0;
	if (options->children || options->calls)
		report->consumer.parts |= PD_PART_CALLCHAIN;
	if (options->children)
		report->hists.row_size = sizeof(struct caller_row);
	return pd_filter_init(
		&profile->symbols, report->capture,
		&(struct pd_filter_options){ .lists[PD_FILTER_SYMBOL] =
						     options->children ? symbols : NULL });
}

/* NULL if the frame is not wanted, or after a failure. */
static void *row_at(struct pd_report *report, const struct pd_site *site)
{
	struct profile *profile = report->state;
	struct pd_job *job = report->capture->job;

	if (profile->symbols.count && !pd_filter_passes_site(&profile->symbols, site))
		return NULL;
	void *row = pd_hists_row(&report->hists, site->sample->event->index, site);

	if (row && profile->shows_source && !pd_hash_get(&profile->frames, (uintptr_t)row, 0)) {
		struct pd_frame *kept =
			pd_find_or_alloc(&profile->frames, (uintptr_t)row, 0,
					 &report->hists.storage, sizeof(*kept), job);

		if (kept)
			*kept = *site->frame;
	}
	return row;
}

/* False if the sample has been counted in @row before. */
static bool count_once(struct caller_row *row, const struct caller_row *total,
		       const struct pd_sample *sample)
{
	if (row->last_sample == total->own.samples)
		return false;
	row->last_sample = total->own.samples;
	pd_row_count(&row->all, sample->period);
	return true;
}

/* In the order of the call trees, so that each of those starts where its row first appears. */
static bool add_with_callers(struct pd_report *report, const struct pd_sample *sample)
{
	struct profile *profile = report->state;
	struct pd_site own_site = pd_site_of(sample);
	struct caller_row *callee = row_at(report, &own_site);
	struct caller_row *total = pd_hists_section(&report->hists, sample->event->index);

	if (!total || !pd_reserve(&profile->rows, sample->depth, report->capture->job))
		return false;
	pd_row_count(&total->own, sample->period);
	pd_row_count(&total->all, sample->period);
	for (size_t step = 0; step < sample->depth; step++) {
		size_t index = profile->trees.callers_first ? sample->depth - 1 - step : step;
		struct caller_row *row =
			row_at(report, &(struct pd_site){ .sample = sample,
							  .frame = &pd_callchain(sample)[index] });

		profile->rows.items[index] =
			row && count_once(row, total, sample) ? &row->all : NULL;
	}
	if (callee) {
		count_once(callee, total, sample);
		pd_row_count(&callee->own, sample->period);
	}
	return !report->options.calls ||
	       pd_call_trees_add_all(&profile->trees, sample, profile->rows.items);
}

static bool add_alone(struct pd_report *report, const struct pd_sample *sample)
{
	struct profile *profile = report->state;
	struct pd_site site = pd_site_of(sample);
	struct pd_row *row = row_at(report, &site);

	if (!row)
		return false;
	pd_row_count_with_total(&report->hists, row, sample->period);
	return !report->options.calls || pd_call_trees_add_own(&profile->trees, sample, row);
}

static bool add_samples(struct pd_report *report, const struct pd_sample *samples, size_t count)
{
	const struct profile *profile = report->state;

	if (!report->options.children && !report->options.calls && !profile->shows_source)
		return pd_hists_count_periods(&report->hists, samples, count);
	for (size_t i = 0; i < count; i++)
		if (!(report->options.children ? add_with_callers : add_alone)(report, &samples[i]))
			return false;
	return !pd_failed(report->capture->job);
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
	const struct profile *profile = report->state;
	const struct pd_frame *frame = pd_hash_get(&profile->frames, (uintptr_t)row, 0);
	u64 period = ((const struct pd_row *)total)->cost;

	cells = put_sums(cells, row, period);
	if (report->options.children)
		cells = put_sums(cells, &((const struct caller_row *)row)->own, period);
	if (profile->shows_source)
		*cells = pd_name_value(
			frame ? report->options.source_text(report->options.source_context, frame)
			      : NULL);
}

static bool add_tree(struct pd_report *report, const void *row, size_t index)
{
	struct profile *profile = report->state;
	const struct pd_row *total = pd_hists_total(&report->hists, row);

	if (!profile->calls) {
		profile->calls = pd_document_add_table(report->document, "Calls", pd_call_columns);
		if (!profile->calls)
			return false;
		profile->calls->name = "calls";
		report->document->main->calls = profile->calls;
	}
	return pd_call_trees_tabulate(&profile->trees, row, index, total->cost, profile->calls);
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
	static const struct pd_column source[] = { { "source", "Source", PD_COLUMN_PLAIN }, { 0 } };
	const struct profile *profile = report->state;
	struct pd_measures measures = { .columns = { report->options.children ? with_children : own,
						     profile->shows_source ? source : NULL },
					.fill = fill,
					.cost_name = "period",
					.kept = report->options.calls ? add_tree : NULL };

	if (profile->symbols.count && report->capture->totals.samples && !report->hists.rows.count)
		pd_capture_warn(report->capture, "none of its stacks has such a symbol");
	return pd_report_tabulate(report, &measures);
}

static void release(void *state)
{
	struct profile *profile = state;

	pd_filter_free(&profile->symbols);
	pd_call_trees_free(&profile->trees);
	pd_free(profile->rows.items);
	pd_hash_free(&profile->frames);
}

const struct pd_analyzer pd_profile_analyzer = {
	.name = "profile",
	.default_keys = "comm,dso,symbol",
	.state_size = sizeof(struct profile),
	.row_size = sizeof(struct pd_row),
	.lacks = lacks,
	.begin = begin,
	.samples = add_samples,
	.finish = finish,
	.release = release,
};
