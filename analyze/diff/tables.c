/* From the rows of a comparison to its tables, facts and conclusion. */
#include "analyze/diff/moves.h"

#include "format/base/text.h"

#include <math.h>

/* How many columns lie between the event and the keys, and after the keys. */
#define MEASURES 8
#define REMARKS 3
#define WITHIN_REACH 4 /* rows this many times below --min-share count as tests too */
#define FEW_EVENTS 100

struct tabulator {
	struct pd_diff *diff;
	struct pd_noise noise;
	PD_VECTOR(struct pd_row_change) changes; /* event by event, each with its total first */
	struct pd_table *totals, *main;
	size_t verdicts[PD_VERDICT_COUNT], hidden;
	const struct pd_row_change *worst_row, *worst_total;
};

static bool measure(struct tabulator *tabulator, const struct pd_diff_row *row)
{
	struct pd_row_change change = pd_measure_row(tabulator->diff, row);

	/* A row a little below the limit passes it just when chance makes it look worse. */
	tabulator->noise.tests +=
		change.is_tested ||
		(row->keys && change.share * WITHIN_REACH >= tabulator->diff->options.min_share);
	return pd_push(&tabulator->changes, change, tabulator->diff->job);
}

static int compare_changes(const void *first_address, const void *second_address)
{
	const struct pd_row_change *first = first_address, *second = second_address;

	if (first->is_tested != second->is_tested)
		return PD_COMPARE(second->is_tested, first->is_tested);
	if (first->verdict != second->verdict)
		return PD_COMPARE(first->verdict, second->verdict);
	if (first->shift != second->shift)
		return PD_COMPARE(second->shift, first->shift);
	if (first->share != second->share)
		return PD_COMPARE(second->share, first->share);
	return pd_compare_keys(first->row->keys, second->row->keys, first->key_count);
}

static bool judge_all(struct tabulator *tabulator)
{
	struct pd_diff *diff = tabulator->diff;

	pd_for_each(event, &diff->events) {
		if (!(*event)->is_compared)
			continue;
		measure(tabulator, (*event)->total);
		pd_for_each(row, &(*event)->rows)
			measure(tabulator, *row);
	}
	if (pd_failed(diff->job))
		return false;
	pd_for_each(change, &tabulator->changes)
		pd_judge(diff, &tabulator->noise, change);
	pd_for_each(change, &tabulator->changes)
		if (!change->row->keys && pd_find_moves(diff, &tabulator->noise, change + 1,
							change->row->event->rows.count))
			qsort(change + 1, change->row->event->rows.count, sizeof(*change),
			      compare_changes);
	return !pd_failed(diff->job);
}

static bool add_tables(struct tabulator *tabulator)
{
	struct pd_diff *diff = tabulator->diff;
	struct pd_job *job = diff->job;
	enum pd_column_kind kind = pd_compares_ipc(diff) ? PD_COLUMN_DECIMAL : PD_COLUMN_COUNT;
	struct pd_column columns[1 + MEASURES + 1] = {
		{ .name = "event" },
		{ "verdict", "Verdict", PD_COLUMN_PLAIN },
		{ "base", "Base", kind },
		{ "new", "New", kind },
		{ "change", "Change", PD_COLUMN_CHANGE },
		{ "change_low", "At least", PD_COLUMN_CHANGE },
		{ "change_high", "At most", PD_COLUMN_CHANGE },
		{ "base_share", "Base share", PD_COLUMN_PERCENT },
		{ "new_share", "New share", PD_COLUMN_PERCENT },
	};

	/* These follow the keys, where they shift no column of an earlier release. */
	struct pd_column remarks[REMARKS + 1] = {
		{ "reason", "Why", PD_COLUMN_PLAIN },
		{ .name = "unit" },
		{ .name = "excludes_kernel", .kind = PD_COLUMN_FLAG },
	};

	tabulator->totals = pd_document_add_table(diff->document, NULL, NULL);
	tabulator->main = pd_document_add_table(diff->document, NULL, columns);
	if (!tabulator->totals || !tabulator->main)
		return false;
	for (size_t i = 0; i < diff->keys.count; i++)
		(void)pd_push(&tabulator->main->columns, pd_key_column(&diff->keys.items[i]), job);
	pd_table_add_columns(tabulator->main, remarks, job);
	diff->document->main = tabulator->main;
	tabulator->main->hidden = diff->compares_counts;
	tabulator->main->name = "diff";
	tabulator->totals->name = "totals";
	columns[0].label = "Total of";
	columns[MEASURES - 1].name = NULL; /* a total has no shares */
	remarks[1].label = "Unit";
	return pd_table_add_columns(tabulator->totals, columns, job) &&
	       pd_table_add_columns(tabulator->totals, remarks, job) && !pd_failed(job);
}

static struct pd_value if_finite(double real)
{
	return isfinite(real) ? pd_real(pd_ratio(real, 1).real + 0.0) : PD_NO_VALUE; /* never -0 */
}

static const char *unit_of(const struct pd_diff *diff, const struct pd_diff_event *event)
{
	if (pd_compares_ipc(diff))
		return "insn/cycle";
	if (diff->options.report.kind == PD_REPORT_MEM)
		return "weight";
	return event->counts_time ? "ns" : "events";
}

static struct pd_value reason_for(const struct pd_row_change *change)
{
	if (change->verdict != PD_NOISE || change->reason ||
	    !(change->row->keys || change->is_tested))
		return pd_name_value(change->reason);
	if (!change->is_tested)
		return pd_text_value("below --min-share");
	if (isnan(change->percent))
		return pd_text_value("unknown on one side");
	return pd_text_value(change->low > 0 || change->high < 0 ? "rows were cut"
								 : "interval includes 0");
}

static bool add_row(struct pd_diff *diff, struct pd_table *table,
		    const struct pd_row_change *change)
{
	static const char *const words[] = { "regressed", "improved", "moved", "noise", "same" };
	const struct pd_diff_row *row = change->row;
	struct pd_value cells[1 + MEASURES + PD_MAX_KEYS + REMARKS] = {
		pd_name_value(row->event->name),
		row->keys || change->is_tested ? pd_text_value(words[change->verdict])
					       : PD_NO_VALUE,
		change->shown[PD_SIDE_BASE],
		change->shown[PD_SIDE_NEW],
		if_finite(change->percent),
		if_finite(change->low),
		if_finite(change->high),
		if_finite(change->shares[PD_SIDE_BASE]),
		if_finite(change->shares[PD_SIDE_NEW]),
	};
	struct pd_value *remarks = cells + table->columns.count - REMARKS;

	if (row->keys)
		memcpy(cells + 1 + MEASURES, row->keys, diff->keys.count * sizeof(*cells));
	remarks[0] = reason_for(change);
	remarks[1] = pd_text_value(unit_of(diff, row->event));
	remarks[2] = pd_boolean(row->event->excludes_kernel);
	return pd_table_add_row(table, cells, diff->job);
}

static const struct pd_name *heading_of(const struct pd_diff *diff,
					const struct pd_diff_event *event)
{
	const struct pd_diff_options *options = &diff->options;
	const char *cost = pd_compares_ipc(diff) ? "instructions per cycle, where lower is worse"
			   : options->report.kind == PD_REPORT_MEM ? "weight"
			   : event->counts_time			   ? "nanoseconds"
								   : "events";

	return pd_intern_format(diff->job, "%s: %s%s%s", event->name->text,
				options->normalize ? "shares of the " : "", cost,
				options->report.children ? ", with children" : "");
}

/* The rows follow @total, those that were tested first. */
static bool can_shares_rise(const struct pd_row_change *total)
{
	return total->row->event->rows.count > 1 && total[1].is_tested;
}

static bool add_total(struct tabulator *tabulator, const struct pd_row_change *total)
{
	struct pd_diff *diff = tabulator->diff;
	const char *event = total->row->event->name->text;
	bool may_have_doubled = pd_compares_ipc(diff) ? total->low <= -50 : total->high >= 100;

	if (total->verdict == PD_REGRESSED && !tabulator->worst_total)
		tabulator->worst_total = total;
	/* A count of a few context switches is no fault of the recording. */
	if (diff->compares_counts && total->means[PD_SIDE_BASE] < FEW_EVENTS)
		may_have_doubled = false;
	if (total->verdict != PD_REGRESSED && may_have_doubled)
		pd_document_warn(diff->document,
				 "%s is so noisy that twice the cost could pass; record more "
				 "samples or more runs",
				 event);
	if (!total->is_tested && !can_shares_rise(total))
		pd_document_warn(
			diff->document,
			"no share of %s could rise and be judged, so it passes whatever it "
			"costs; compare without --normalize, or by other --sort keys",
			event);
	return add_row(diff, tabulator->totals, total) &&
	       pd_table_add_section(tabulator->main, heading_of(diff, total->row->event),
				    diff->job);
}

static bool add_change(struct tabulator *tabulator, const struct pd_row_change *change)
{
	if (!change->row->keys)
		return add_total(tabulator, change);
	tabulator->verdicts[change->verdict]++;
	if (change->verdict == PD_REGRESSED && !tabulator->worst_row)
		tabulator->worst_row = change;
	if (change->is_tested || !tabulator->diff->options.hides_small_rows)
		return add_row(tabulator->diff, tabulator->main, change);
	tabulator->hidden++;
	return true;
}

static void conclude(struct tabulator *tabulator)
{
	PD_SCOPED(pd_buffer_free) struct pd_buffer keys = { 0 };
	struct pd_diff *diff = tabulator->diff;
	const struct pd_row_change *row = tabulator->worst_row, *total = tabulator->worst_total;
	size_t count = tabulator->verdicts[PD_REGRESSED];

	for (size_t i = 0; row && i < diff->keys.count; i++) {
		pd_buffer_append(&keys, pd_span_of(i ? " " : ""), diff->job);
		pd_append_cell(&keys, row->row->keys[i], PD_COLUMN_KEY, diff->job);
	}
	if (row && keys.count)
		diff->regression =
			pd_intern_format(diff->job, "%zu row%s regressed%s %s (%s)", count,
					 pd_plural(count), count > 1 ? ", chiefly" : ":",
					 pd_buffer_text(&keys), row->row->event->name->text);
	else if (row || total)
		diff->regression = pd_intern_format(diff->job, "the total of %s regressed",
						    (row ? row : total)->row->event->name->text);
}

static const struct pd_name *word_rules(const struct pd_diff *diff, size_t hidden)
{
	PD_AUTO_FREE char *left_out = pd_format(
		diff->job, " %s smaller row%s left out (--min-share %g).", pd_grouped(hidden),
		hidden == 1 ? " is" : "s are", diff->options.min_share);

	return pd_intern_format(
		diff->job,
		"A change counts if it passes %g%% (--threshold) and its %d%% interval "
		"excludes 0. The intervals cover %s noise%s.%s",
		diff->options.threshold, PD_CONFIDENCE_PERCENT,
		diff->compares_counts ? "counting" : "sampling",
		diff->run_count > PD_SIDES ? " and the spread between runs"
					   : ", but not how runs differ",
		hidden && left_out ? left_out : "");
}

static bool misses_kernel(const struct pd_diff *diff)
{
	pd_for_each(event, &diff->events)
		if ((*event)->is_compared && (*event)->excludes_kernel)
			return true;
	return false;
}

/* Counts show only their totals, so the rules go under those too. */
static void add_footnotes(struct tabulator *tabulator)
{
	PD_SCOPED(pd_buffer_free) struct pd_buffer text = { 0 };
	struct pd_diff *diff = tabulator->diff;
	const struct pd_name *rules = word_rules(diff, tabulator->hidden);

	tabulator->main->footnote = rules;
	if (misses_kernel(diff))
		pd_buffer_append(&text,
				 pd_span_of("Kernel time is excluded, so slower system calls "
					    "pass; record without :u to see them."),
				 diff->job);
	if (rules && diff->compares_counts)
		pd_buffer_join(&text, " ", pd_name_span(rules), diff->job);
	if (text.count)
		tabulator->totals->footnote = pd_intern(diff->job, pd_buffer_span(&text));
}

static const char *measure_name(const struct pd_diff *diff)
{
	if (pd_compares_ipc(diff))
		return "ipc";
	if (diff->compares_counts)
		return "count";
	return diff->options.report.kind == PD_REPORT_MEM ? "weight" : "period";
}

static void add_facts(struct tabulator *tabulator)
{
	const struct pd_diff *diff = tabulator->diff;
	const struct pd_diff_options *options = &diff->options;
	const struct {
		const char *name;
		struct pd_value value;
	} facts[] = {
		{ "base", pd_name_value(diff->runs->name) },
		{ "new", pd_name_value(diff->runs[options->runs[PD_SIDE_BASE]].name) },
		{ "base_runs", pd_unsigned(options->runs[PD_SIDE_BASE]) },
		{ "new_runs", pd_unsigned(options->runs[PD_SIDE_NEW]) },
		{ "measure", pd_text_value(measure_name(diff)) },
		{ "children", pd_boolean(options->report.children) },
		{ "normalize", pd_boolean(options->normalize) },
		{ "threshold", pd_real(options->threshold) },
		{ "min_share", pd_real(options->min_share) },
		{ "confidence", pd_unsigned(PD_CONFIDENCE_PERCENT) },
		{ "tests", pd_unsigned(tabulator->noise.tests) },
		{ "rows_regressed", pd_unsigned(tabulator->verdicts[PD_REGRESSED]) },
		{ "rows_improved", pd_unsigned(tabulator->verdicts[PD_IMPROVED]) },
		{ "rows_moved", pd_unsigned(tabulator->verdicts[PD_MOVED]) },
		{ "regressed", pd_boolean(diff->regression != NULL) },
	};

	for (size_t i = 0; i < PD_COUNT(facts); i++)
		pd_document_add_fact(diff->document, NULL, facts[i].name, facts[i].value);
	pd_add_filter_facts(diff->document, &options->report.filter);
}

bool pd_diff_tabulate(struct pd_diff *diff)
{
	struct tabulator tabulator = { .diff = diff };

	if (judge_all(&tabulator) && add_tables(&tabulator)) {
		pd_for_each(change, &tabulator.changes)
			add_change(&tabulator, change);
		conclude(&tabulator);
		add_footnotes(&tabulator);
		add_facts(&tabulator);
	}
	pd_free(tabulator.changes.items);
	return !pd_failed(diff->job);
}
