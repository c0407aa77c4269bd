/* Whether runs can be compared at all. What cannot be is refused, and never passes. */
#include "analyze/diff/comparison.h"

#include <inttypes.h>

#define HEAVY_LOSS_PERCENT 2
#define UNLIKE_PERIODS 1.25

static const struct pd_name *text_fact(struct pd_diff *diff, const struct pd_document *report,
				       const char *name)
{
	struct pd_value value = pd_document_fact(report, name);

	return value.kind == PD_NAME || value.kind == PD_TEXT
		       ? pd_diff_name(diff, pd_value_span(value))
		       : NULL;
}

/* The first run says whether counts are compared, or samples. */
static bool check_counts(struct pd_diff *diff, const struct pd_document *report)
{
	const struct pd_diff_options *options = &diff->options;
	bool has_counts =
		!strcmp(report->main->name, "stat") && options->report.kind == PD_REPORT_PROFILE;

	if (!diff->runs_added)
		diff->compares_counts = has_counts;
	if (has_counts != diff->compares_counts)
		return pd_capture_refuse(
			report->capture,
			"it has %s, but %s has %s; record all runs in the same way",
			has_counts ? "counts" : "samples", diff->runs->name->text,
			has_counts ? "samples" : "counts");
	if (!has_counts)
		return true;
	diff->keys.count = 0;
	return !(options->report.sort || options->report.children || options->normalize) ||
	       pd_capture_refuse(
		       report->capture,
		       "counts are compared in total; drop --sort, --children and --normalize");
}

static bool check_kind(const struct pd_report_options *wanted, const struct pd_document *report)
{
	const char *name = wanted->kind == PD_REPORT_MEM   ? "mem"
			   : wanted->kind == PD_REPORT_IPC ? "ipc"
							   : "profile";

	if (!strcmp(report->main->name, "branches") || !strcmp(report->main->name, "sched"))
		return pd_capture_refuse(
			report->capture,
			"it is a saved '%s' report, which cannot be compared; save "
			"one without --%s",
			report->main->name, report->main->name);
	if (strcmp(report->main->name, name) != 0)
		return pd_capture_refuse(report->capture,
					 "it is a saved '%s' report, not '%s'; give 'report' and "
					 "'diff' the same --mem-mode or --ipc, or neither",
					 report->main->name, name);
	return !wanted->children || pd_document_fact(report, "children").number ||
	       pd_capture_refuse(report->capture, "it was saved without --children");
}

static bool has_key(const struct pd_table *table, const char *name)
{
	int column = pd_table_column(table, name);

	return column >= 0 && table->columns.items[column].kind == PD_COLUMN_KEY;
}

/* One stack can be in several rows that differ by this key, so their children do not add up. */
static bool nests(const struct pd_diff *diff, const char *name)
{
	const struct pd_field *key = pd_key_named(pd_span_of(name), diff->job).field;

	return !key || (key->source == PD_OF_FRAME &&
			(strcmp(name, "dso") != 0 || pd_keys_find(&diff->keys, "symbol") < 0));
}

static bool check_keys(struct pd_diff *diff, struct pd_diff_run *run,
		       const struct pd_document *report)
{
	const struct pd_report_options *options = &diff->options.report;

	/* The counts of 'perf stat' have no symbols, and so just their totals. */
	if (pd_compares_ipc(diff) && !options->sort && run == diff->runs &&
	    pd_table_column(pd_document_table(report, "totals"), "samples") < 0)
		diff->keys.count = 0;
	for (size_t i = 0; i < diff->keys.count; i++)
		if (!has_key(report->main, diff->keys.items[i].name->text))
			return pd_capture_refuse(
				report->capture,
				"its rows have no key %s; give 'report' and 'diff' "
				"the same --sort",
				diff->keys.items[i].name->text);
	pd_for_each(column, &report->main->columns) {
		if (column->kind != PD_COLUMN_KEY || pd_keys_find(&diff->keys, column->name) >= 0)
			continue;
		run->has_other_keys = true;
		if (options->children && nests(diff, column->name))
			return pd_capture_refuse(report->capture,
						 "its children cannot be added up over the key %s; "
						 "give 'report' and 'diff' the same --sort",
						 column->name);
	}
	return true;
}

/* An option that runs should agree on. Any of its values is NULL where it was not set. */
struct setting {
	const char *option, *given;	   /* to this comparison */
	const struct pd_name *own, *first; /* of the run that is being added, and of the first */
	bool may_differ; /* it picks out something that is numbered anew in each recording */
};

static bool check_setting(struct pd_diff *diff, struct pd_capture *capture, struct setting setting)
{
	const struct pd_name *own = setting.own;
	const struct pd_name *wanted =
		setting.given ? pd_diff_name(diff, pd_span_of(setting.given)) : setting.first;

	if (own == wanted || (setting.may_differ && own && wanted))
		return true;
	if (setting.given || !setting.may_differ)
		return pd_capture_refuse(capture,
					 "its --%s is %s, but that of %s is %s; give "
					 "'report' and 'diff' the same",
					 setting.option, own ? own->text : "not set",
					 setting.given ? "this comparison" : diff->runs->name->text,
					 wanted ? wanted->text : "not set");
	pd_capture_warn(capture, "only one of it and %s is filtered by --%s",
			diff->runs->name->text, setting.option);
	return true;
}

static bool check_settings(struct pd_diff *diff, struct pd_diff_run *run,
			   const struct pd_document *report)
{
	const struct pd_report_options *options = &diff->options.report;

	run->ipc_method = text_fact(diff, report, "ipc_method");
	if (!check_setting(diff, report->capture,
			   (struct setting){ "ipc", pd_ipc_method_name(options->ipc_method),
					     run->ipc_method, .first = diff->runs->ipc_method }))
		return false;
	for (enum pd_filter_kind kind = 0; kind < PD_FILTER_KINDS; kind++) {
		if (kind == PD_FILTER_EVENT) /* those that all runs have are compared */
			continue;
		run->filters[kind] = text_fact(diff, report, pd_filter_name(kind));
		struct setting filter = { pd_filter_name(kind), options->filter.lists[kind],
					  run->filters[kind], diff->runs->filters[kind],
					  .may_differ = kind == PD_FILTER_PID ||
							kind == PD_FILTER_TID ||
							kind == PD_FILTER_TIME };

		if (!check_setting(diff, report->capture, filter))
			return false;
	}
	/* With --children, --symbol leaves every sample in the totals. */
	return options->children || !run->filters[PD_FILTER_SYMBOL] ||
	       !pd_document_fact(report, "children").number ||
	       pd_capture_refuse(report->capture,
				 "it was saved with --symbol and --children; pass both");
}

static const struct pd_name *cpu_model(struct pd_diff *diff, const struct pd_document *report)
{
	struct pd_feature_fields fields;

	if (pd_header_read_feature(&report->capture->header, PD_FEATURE_CPUDESC, &fields))
		return pd_diff_name(diff, fields.text);
	return text_fact(diff, report, "cpu-desc");
}

static void check_machine(struct pd_diff *diff, struct pd_diff_run *run,
			  const struct pd_document *report)
{
	struct pd_capture *capture = report->capture;
	const struct pd_name *model = cpu_model(diff, report);
	const struct pd_diff_run *first = diff->runs;

	run->cpus = capture->header.cpus_available;
	run->machine = model && model->length ? model
		       : capture->header.arch
			       ? pd_diff_name(diff, pd_name_span(capture->header.arch))
			       : NULL;
	if (run->machine && first->machine && run->machine != first->machine)
		pd_capture_warn(capture, "it was recorded on a different CPU (%s) than %s (%s)",
				run->machine->text, first->name->text, first->machine->text);
	else if (run->cpus && first->cpus && run->cpus != first->cpus)
		pd_capture_warn(capture,
				"it was recorded with a different number of CPUs (%" PRIu32
				") than %s (%" PRIu32 ")",
				run->cpus, first->name->text, first->cpus);
}

static void check_losses(struct pd_capture *capture)
{
	double lost = (double)pd_lost_count(&capture->read);
	double percent = lost > 0 ? 100 * lost / (lost + (double)capture->totals.samples) : 0;

	if (percent >= HEAVY_LOSS_PERCENT)
		pd_capture_warn(
			capture,
			"about %.0f%% of its samples were lost, so it looks cheaper than it "
			"was",
			percent);
	if (pd_trace_gaps(&capture->trace))
		pd_capture_warn(capture, "its trace has gaps, so it looks cheaper than it was");
	if (capture->header.origin.damage)
		pd_capture_damage(capture, PD_NO_OFFSET,
				  "it is a repaired copy, which cannot pass; record it again");
}

bool pd_diff_vet_run(struct pd_diff *diff, const struct pd_document *report)
{
	struct pd_diff_run *run = &diff->runs[diff->runs_added];

	run->name = pd_diff_name(diff, pd_span_of(report->capture->name));
	if (!run->name || !check_counts(diff, report) ||
	    (!diff->compares_counts && !check_kind(&diff->options.report, report)) ||
	    !check_keys(diff, run, report) || !check_settings(diff, run, report))
		return false;
	check_machine(diff, run, report);
	check_losses(report->capture);
	return pd_diff_note_dsos(diff, report->capture);
}

static bool has_cost(const struct pd_diff *diff, const struct pd_diff_event *event, size_t run)
{
	const struct pd_reading *total = &event->total->readings[run];

	return total->cost.sum && (!pd_compares_ipc(diff) || total->instructions.sum);
}

/* An event that was recorded and never happened costs 0, but has no shares and no IPC. */
static void choose_event(struct pd_diff *diff, struct pd_diff_event *event)
{
	bool needs_cost = diff->options.normalize || pd_compares_ipc(diff), is_used = false;
	const struct pd_diff_run *lacking = NULL;

	for (size_t i = 0; i < diff->run_count; i++) {
		is_used |= has_cost(diff, event, i);
		if (!event->runs[i].event || (needs_cost && !has_cost(diff, event, i)))
			lacking = &diff->runs[i];
	}
	event->is_compared = is_used && !lacking;
	if (is_used && lacking)
		pd_document_warn(diff->document, "%s is not compared, because %s has none of it%s",
				 event->name->text, lacking->name->text,
				 pd_compares_waits(event)
					 ? "; give both 'report' and 'diff' --off-cpu"
					 : "");
}

static void refuse_events(struct pd_diff *diff)
{
	PD_SCOPED(pd_buffer_free) struct pd_buffer text = { 0 };
	struct pd_job *job = diff->job;

	for (size_t i = 0; i < diff->run_count; i++) {
		const char *separator = " has ";

		pd_buffer_join(&text, "; ", pd_name_span(diff->runs[i].name), job);
		pd_for_each(event, &diff->events) {
			if (!has_cost(diff, *event, i))
				continue;
			pd_buffer_append(&text, pd_span_of(separator), job);
			pd_buffer_append(&text, pd_name_span((*event)->runs[i].name), job);
			separator = ", ";
		}
	}
	pd_diff_refuse(diff, "there is no event in common; record with the same -e (%s)",
		       pd_buffer_text(&text));
}

static void check_events(struct pd_diff *diff)
{
	pd_for_each(event, &diff->events)
		choose_event(diff, *event);
	for (size_t i = 0; i < diff->run_count; i++) {
		bool has_any = false;

		pd_for_each(event, &diff->events)
			has_any |= has_cost(diff, *event, i);
		if (!has_any)
			return pd_diff_refuse(diff,
					      "%s: it has no samples to compare; filter less, or "
					      "record for longer",
					      diff->runs[i].name->text);
	}
	for (size_t i = 0; i < diff->run_count; i++) {
		bool has_common = false;

		pd_for_each(event, &diff->events)
			has_common |= (*event)->is_compared && has_cost(diff, *event, i);
		if (!has_common)
			return refuse_events(diff);
	}
}

/* Summed latency grows with the number of samples, so sampling less often looks faster. */
static void check_periods(struct pd_diff *diff, const struct pd_diff_event *event)
{
	double first = event->runs[0].mean_period;

	for (size_t i = 1; i < diff->run_count && first > 0; i++) {
		double own = event->runs[i].mean_period;

		if (own > 0 && PD_MAX(own, first) > UNLIKE_PERIODS * PD_MIN(own, first))
			return pd_document_warn(
				diff->document,
				"a sample of %s stands for %.0f accesses in %s but %.0f in "
				"%s, so their weights do not compare; record with the same -c, "
				"or pass --normalize",
				event->name->text, first, diff->runs->name->text, own,
				diff->runs[i].name->text);
	}
}

bool pd_diff_vet_sides(struct pd_diff *diff)
{
	bool sums_weights = diff->options.report.kind == PD_REPORT_MEM && !diff->options.normalize;

	check_events(diff);
	pd_for_each(event, &diff->events)
		if (sums_weights && (*event)->is_compared)
			check_periods(diff, *event);
	return !pd_failed(diff->job) && pd_diff_vet_dsos(diff);
}
