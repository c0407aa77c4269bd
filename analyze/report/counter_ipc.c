/* IPC from counters or a trace: the periods of an instructions event over those of its cycles. */
#include "analyze/report/analyzer.h"

#include "analyze/report/pairing.h"
#include "format/base/text.h"

/* Below this, sampling noise alone moves a ratio by a quarter. */
#define ENOUGH_SAMPLES 30

/* Its cost and samples are those of cycles. */
struct ipc_row {
	struct pd_row base;
	struct pd_row instructions;
};

struct counter_ipc {
	struct pd_ipc_pair *pairs;
	size_t event_count;
	bool lacks_periods;
	struct input_at_hand {
		const struct pd_name *name; /* NULL unless there are several */
		u64 cycles_samples, instruction_samples;
	} input;
	const struct pd_name *first_lopsided; /* of the inputs that have only one of the two */
	size_t lopsided;
};

/* Only the pairs that were decoded from a trace, or only the others. */
static struct pd_ipc_pair *pairs_of(const struct pd_capture *capture, bool are_decoded)
{
	struct pd_ipc_pair *pairs = pd_pair_ipc_events(capture);

	for (size_t i = 0; pairs && i < capture->header.events.count; i++)
		if (capture->header.events.items[i]->is_decoded != are_decoded)
			pairs[i].cycles = NULL;
	return pairs;
}

static bool has_pair(const struct pd_capture *capture, bool is_decoded)
{
	PD_AUTO_FREE struct pd_ipc_pair *pairs = pairs_of(capture, is_decoded);

	for (size_t i = 0; pairs && i < capture->header.events.count; i++)
		if (pairs[i].cycles)
			return true;
	return false;
}

static const char *trace_lacks(const struct pd_report_options *options,
			       const struct pd_capture *capture)
{
	return has_pair(capture, true)
		       ? NULL
		       : "it has no decoded trace of both instructions and cycles; record with "
			 "'perf record -e intel_pt/cyc/' or '-e cs_etm/cycacc/', and if need be "
			 "pass --itrace without a SPEC";
}

static bool is_by_trace(const struct pd_report *report)
{
	return report->analyzer == &pd_trace_ipc_analyzer;
}

static const char *lacks(const struct pd_report_options *options, const struct pd_capture *capture)
{
	if (has_pair(capture, false))
		return NULL;
	if (pd_capture_holds_counts(capture))
		return "it has no cycles and instructions events with the same modifiers and PMU; "
		       "record with 'perf stat record -e cycles,instructions'";
	return "it has no cycles and instructions events with the same modifiers and PMU; record "
	       "with \"perf record -e '{cycles,instructions}:S'\", or with 'perf record -b' for "
	       "IPC from branches";
}

static bool begin(struct pd_report *report)
{
	struct counter_ipc *ipc = report->state;

	ipc->pairs = pairs_of(report->capture, is_by_trace(report));
	ipc->event_count = report->capture->header.events.count;
	return ipc->pairs;
}

/* Several inputs come one after another. */
static void turn_to_input(struct counter_ipc *ipc, const struct pd_name *next)
{
	u64 cycles = ipc->input.cycles_samples, instructions = ipc->input.instruction_samples;

	if (ipc->input.name && (!cycles || !instructions) &&
	    cycles + instructions >= ENOUGH_SAMPLES && !ipc->lopsided++)
		ipc->first_lopsided = ipc->input.name;
	ipc->input = (struct input_at_hand){ .name = next };
}

static void warn_of_lopsided_inputs(struct counter_ipc *ipc, struct pd_capture *capture)
{
	turn_to_input(ipc, NULL);
	if (ipc->lopsided)
		pd_capture_warn(capture,
				"the IPC is skewed by %zu input%s with only cycles or only "
				"instructions, such as %s; leave those out",
				ipc->lopsided, pd_plural(ipc->lopsided), ipc->first_lopsided->text);
}

static bool add_sample(struct pd_report *report, const struct pd_sample *sample)
{
	struct counter_ipc *ipc = report->state;
	u32 index = sample->event->index;
	const struct pd_event *cycles = index < ipc->event_count ? ipc->pairs[index].cycles : NULL;
	struct pd_site site = pd_site_of(sample);

	if (!cycles)
		return true;
	struct ipc_row *row = pd_hists_row(&report->hists, cycles->index, &site);

	if (!row)
		return false;
	struct ipc_row *total = pd_hists_total(&report->hists, &row->base);

	if (sample->details->input != ipc->input.name)
		turn_to_input(ipc, sample->details->input);
	ipc->input.cycles_samples += sample->event == cycles;
	ipc->input.instruction_samples += sample->event != cycles;
	ipc->lacks_periods |= !pd_has_period(sample);
	pd_row_count(sample->event == cycles ? &row->base : &row->instructions, sample->period);
	pd_row_count(sample->event == cycles ? &total->base : &total->instructions, sample->period);
	return true;
}

/* Where one of a pair has nothing at all, it was not counted, rather than 0. */
static struct pd_value ipc_of(const struct ipc_row *row, const struct ipc_row *total)
{
	return total->instructions.cost
		       ? pd_ratio((double)row->instructions.cost, (double)row->base.cost)
		       : PD_NO_VALUE;
}

static void fill(const struct pd_report *report, const void *row_address, const void *total_address,
		 struct pd_value *cells)
{
	const struct ipc_row *row = row_address, *total = total_address;

	*cells++ = pd_percent(row->base.cost, total->base.cost);
	*cells++ = pd_unsigned(row->instructions.cost);
	*cells++ = pd_unsigned(row->base.cost);
	*cells++ = ipc_of(row, total);
	*cells++ = pd_unsigned(row->base.samples);
	*cells++ = pd_unsigned(row->instructions.samples);
	const struct pd_ipc_pair *pair =
		&((const struct counter_ipc *)report->state)->pairs[total->base.section];

	*cells = pd_boolean(!pair->instructions->is_traced &&
			    PD_MIN(row->base.samples, row->instructions.samples) < ENOUGH_SAMPLES);
}

static const char *source_of(const struct pd_report *report, const struct pd_ipc_pair *pair)
{
	const struct pd_event *leader = pair->cycles->leader;

	if (pd_capture_holds_counts(report->capture))
		return "counted by perf stat";
	if (pd_event_samples_counters(leader ? leader : pair->cycles) &&
	    leader == pair->instructions->leader)
		return "read as a group";
	return "sampled separately";
}

static const struct pd_name *describe(const struct pd_report *report, const void *total_address)
{
	const struct counter_ipc *ipc = report->state;
	const struct ipc_row *total = total_address;
	const struct pd_ipc_pair *pair = &ipc->pairs[total->base.section];
	struct pd_job *job = report->capture->job;

	return pd_describe_ipc(report->capture, total->instructions.cost, total->base.cost,
			       is_by_trace(report)
				       ? pd_intern_text(job, "trace")
				       : pd_intern_format(job, "counters, with %s, %s",
							  pair->instructions->name->text,
							  source_of(report, pair)));
}

static bool has_ratio(const struct pd_hists *hists)
{
	pd_for_each(total, &hists->totals)
		if (*total && (*total)->cost && ((const struct ipc_row *)*total)->instructions.cost)
			return true;
	return false;
}

static bool finish(struct pd_report *report)
{
	struct pd_column columns[] = {
		{ "overhead", "Overhead", PD_COLUMN_SHARE },
		{ "instructions", "Instructions", PD_COLUMN_COUNT },
		{ "cycles", "Cycles", PD_COLUMN_COUNT },
		{ "ipc", "IPC", PD_COLUMN_DECIMAL },
		{ "samples", "Samples", PD_COLUMN_COUNT },
		{ "instruction_samples", NULL, PD_COLUMN_COUNT },
		{ "few_samples", "Too few", PD_COLUMN_FLAG },
		{ 0 },
	};
	const size_t first_about_samples = 4;
	struct counter_ipc *ipc = report->state;

	if (ipc->lacks_periods)
		return pd_report_give_up(report, "its samples do not say how much each stands for; "
						 "record with 'perf record --period'");
	/* The warnings tell why a trace gave nothing. */
	if (!has_ratio(&report->hists) && !report->capture->notes.has_damage &&
	    !is_by_trace(report))
		return pd_report_give_up(
			report, "it has cycles and instructions events, but no samples of one of "
				"them; filter less, or record for longer with \"perf record -e "
				"'{cycles,instructions}:S'\"");
	warn_of_lopsided_inputs(ipc, report->capture);
	if (pd_capture_holds_counts(report->capture))
		columns[first_about_samples].name = NULL;
	return pd_document_add_fact(report->document, NULL, "ipc_method",
				    pd_text_value(is_by_trace(report) ? "trace" : "counters")) &&
	       pd_report_tabulate(report,
				  &(struct pd_measures){ { columns }, fill, .describe = describe });
}

static void release(void *state)
{
	pd_free(((struct counter_ipc *)state)->pairs);
}

const struct pd_analyzer pd_counter_ipc_analyzer = {
	.name = "ipc",
	.default_keys = "dso,symbol",
	.state_size = sizeof(struct counter_ipc),
	.row_size = sizeof(struct ipc_row),
	.lacks = lacks,
	.begin = begin,
	.sample = add_sample,
	.finish = finish,
	.release = release,
};

const struct pd_analyzer pd_trace_ipc_analyzer = {
	.name = "ipc",
	.default_keys = "dso,symbol",
	.state_size = sizeof(struct counter_ipc),
	.row_size = sizeof(struct ipc_row),
	.lacks = trace_lacks,
	.begin = begin,
	.sample = add_sample,
	.finish = finish,
	.release = release,
};
