/* Taken branches by source and target. As in perf, each counts once whatever the period. */
#include "analyze/report/analyzer.h"

#include "format/base/text.h"

/* Its cost is the number of branches, and its samples are those that had any of them. */
struct branch_row {
	struct pd_row base;
	u64 mispredicted, with_prediction;
	u64 last_sample;
};

static const char *lacks(const struct pd_report_options *options, const struct pd_capture *capture)
{
	return pd_header_sample_types(&capture->header) & PD_SAMPLE_BRANCH_STACK
		       ? NULL
		       : "it has no branch stacks; record with 'perf record -b'";
}

static void count_branch(struct branch_row *row, const struct pd_raw_branch *branch, u64 serial)
{
	row->base.samples += row->last_sample != serial;
	row->last_sample = serial;
	row->base.cost++;
	row->mispredicted += branch->mispredicted;
	row->with_prediction += branch->mispredicted || branch->predicted;
}

static bool add_sample(struct pd_report *report, const struct pd_sample *sample)
{
	u64 *serial = report->state;

	++*serial;
	for (size_t i = 0; i < sample->details->branch_count; i++) {
		const struct pd_branch *branch = &sample->details->branches[i];
		struct pd_site site = { .sample = sample, .frame = &branch->to, .branch = branch };

		/* A slot that the hardware had not filled yet. */
		if (!branch->raw.from && !branch->raw.to)
			continue;
		struct branch_row *row = pd_hists_row(&report->hists, sample->event->index, &site);

		if (!row)
			return false;
		count_branch(row, &branch->raw, *serial);
		count_branch(pd_hists_total(&report->hists, &row->base), &branch->raw, *serial);
	}
	return true;
}

static void fill(const struct pd_report *report, const void *row_address, const void *total,
		 struct pd_value *cells)
{
	const struct branch_row *row = row_address;

	*cells++ = pd_percent(row->base.cost, ((const struct pd_row *)total)->cost);
	*cells++ = pd_unsigned(row->base.samples);
	*cells++ = pd_unsigned(row->base.cost);
	*cells++ = row->with_prediction ? pd_unsigned(row->mispredicted) : PD_NO_VALUE;
	*cells = pd_percent(row->mispredicted, row->with_prediction);
}

static const struct pd_name *describe(const struct pd_report *report, const void *total_address)
{
	const struct pd_row *total = total_address;

	return pd_intern_format(report->capture->job, "%s taken branch%s in %s sample%s",
				pd_grouped(total->cost), total->cost == 1 ? "" : "es",
				pd_grouped(total->samples), pd_plural(total->samples));
}

static bool finish(struct pd_report *report)
{
	static const struct pd_column columns[] = {
		{ "overhead", "Overhead", PD_COLUMN_SHARE },
		{ "samples", NULL, PD_COLUMN_COUNT },
		{ "branches", "Branches", PD_COLUMN_COUNT },
		{ "mispredicted", NULL, PD_COLUMN_COUNT },
		{ "mispredict_rate", "Mispredicted", PD_COLUMN_PERCENT },
		{ 0 },
	};

	return pd_report_tabulate(report,
				  &(struct pd_measures){ { columns }, fill, .describe = describe });
}

const struct pd_analyzer pd_branch_analyzer = {
	.name = "branches",
	.default_keys = "dso_from,symbol_from,dso_to,symbol_to",
	.rows = PD_OF_BRANCH,
	.parts = PD_PART_BRANCHES,
	.state_size = sizeof(u64),
	.row_size = sizeof(struct branch_row),
	.lacks = lacks,
	.sample = add_sample,
	.finish = finish,
};
