/* From the tables of one run's report to the rows of the comparison. */
#include "analyze/diff/canonical_names.h"
#include "analyze/diff/events.h"

#include <math.h>

/* The columns of one cost, by name and then by index; -1 if a table lacks it. */
struct cost_names {
	const char *sum, *samples, *effective_samples;
};

struct cost_columns {
	int sum, samples, effective_samples;
};

/* A run whose report is being read, and the table that it has got to. */
struct taking {
	struct pd_diff *diff;
	const struct pd_document *report;
	struct pd_capture *capture; /* the report's */
	size_t run;
	struct pd_event_pairing events;
	struct pd_buffer text;
	const struct pd_table *table;
	struct cost_columns own, all, instructions; /* @all has callees too, with --children */
	int keys[PD_MAX_KEYS];
};

static bool refuse_column(struct taking *taking, const char *name)
{
	return pd_capture_refuse(taking->capture,
				 "\"%s\" is missing or impossible in its %s; save the report again",
				 name, taking->table == taking->report->main ? "rows" : "totals");
}

static struct cost_columns find_cost(struct taking *taking, struct cost_names names)
{
	const struct pd_table *table = taking->table;
	struct cost_columns columns = { pd_table_column(table, names.sum),
					pd_table_column(table, names.samples),
					pd_table_column(table, names.effective_samples) };

	/* Only the counts of 'perf stat' come without samples. */
	if (pd_table_row_count(table) && columns.sum < 0)
		refuse_column(taking, names.sum);
	else if (pd_table_row_count(table) && columns.samples < 0 && !pd_compares_ipc(taking->diff))
		refuse_column(taking, names.samples);
	return columns;
}

static bool start_table(struct taking *taking, const struct pd_table *table)
{
	enum pd_report_kind kind = taking->diff->options.report.kind;
	const char *sum = kind == PD_REPORT_IPC	  ? "cycles"
			  : kind == PD_REPORT_MEM ? "weight"
						  : "period";

	taking->table = table;
	taking->own = find_cost(taking, (struct cost_names){ sum, "samples", "effective_samples" });
	taking->all = taking->own;
	if (pd_document_fact(taking->report, "children").number)
		taking->all = find_cost(taking,
					(struct cost_names){ "children_period", "children_samples",
							     "children_effective_samples" });
	if (kind == PD_REPORT_IPC) {
		const char *samples = pd_table_column(table, "instruction_samples") < 0
					      ? "samples"
					      : "instruction_samples";

		taking->instructions =
			find_cost(taking, (struct cost_names){ "instructions", samples, "" });
	}
	return !pd_failed(taking->capture->job);
}

/* @at is a row of the table that is being taken. */
static struct pd_value cell_at(const struct taking *taking, size_t at, int column)
{
	return pd_table_cell(taking->table, at, (size_t)column);
}

static u64 count_at(struct taking *taking, size_t at, int column)
{
	struct pd_value cell = cell_at(taking, at, column);

	if (cell.kind == PD_UNSIGNED)
		return cell.number;
	refuse_column(taking, taking->table->columns.items[column].name);
	return 0;
}

static const struct pd_name *event_name_at(struct taking *taking, size_t at, int column)
{
	struct pd_value cell = cell_at(taking, at, column);

	if (cell.kind == PD_NAME)
		return cell.name;
	refuse_column(taking, "event");
	return NULL;
}

static void add_cost(struct taking *taking, struct pd_cost_sums *cost, size_t at,
		     struct cost_columns columns)
{
	u64 sum = count_at(taking, at, columns.sum);

	pd_add_capped(&cost->sum, sum);
	if (columns.samples < 0 || !sum)
		return;
	double samples = (double)count_at(taking, at, columns.samples);
	int effective = columns.effective_samples;

	if (effective >= 0)
		samples = fmin(samples, cell_at(taking, at, effective).kind == PD_REAL
						? fmax(cell_at(taking, at, effective).real, 0)
						: (double)count_at(taking, at, effective));
	if (samples < 1)
		refuse_column(taking, "samples");
	else
		cost->squares += (double)sum * (double)sum / samples;
}

/*
 * A trace counts everything, so its sums have no sampling variance. Nor have waits, but they vary
 * so much with the machine that it stands in for the spread between runs until that is known.
 */
static bool is_exact(const struct pd_diff *diff, const struct pd_diff_event *event, size_t run)
{
	const struct pd_event *recorded = event->runs[run].event;
	const size_t *runs = diff->options.runs;

	return (recorded && recorded->is_traced) ||
	       (pd_compares_waits(event) && runs[PD_SIDE_BASE] > 1 && runs[PD_SIDE_NEW] > 1);
}

static void add_reading(struct taking *taking, struct pd_diff_row *row, size_t at)
{
	struct pd_reading *reading = &row->readings[taking->run];
	/* A stack can have any number of unknown callers, so their sum would mean nothing. */
	bool with_callees = taking->diff->options.report.children && !row->is_unknown;

	reading->parts++;
	add_cost(taking, &reading->cost, at, with_callees ? taking->all : taking->own);
	if (pd_compares_ipc(taking->diff))
		add_cost(taking, &reading->instructions, at, taking->instructions);
	if (is_exact(taking->diff, row->event, taking->run))
		reading->cost.squares = reading->instructions.squares = 0;
}

static bool take_totals(struct taking *taking, const struct pd_table *totals)
{
	int rows = pd_table_column(totals, "rows");

	if (!start_table(taking, totals))
		return false;
	if (rows < 0 && pd_table_row_count(totals))
		return refuse_column(taking, "rows");
	for (size_t at = 0; at < pd_table_row_count(totals); at++) {
		struct pd_diff_event *event =
			pd_event_of_total(&taking->events, event_name_at(taking, at, 0));

		if (event) {
			add_reading(taking, event->total, at);
			pd_add_capped(&event->runs[taking->run].rows, count_at(taking, at, rows));
		}
	}
	return !pd_failed(taking->capture->job);
}

/* Where these have no name to give they give an address, which no other build shares. */
static bool falls_back_on_address(const struct pd_field *key)
{
	return !strcmp(key->name, "symbol") || !strcmp(key->name, "srcline") ||
	       !strcmp(key->name, "symbol_daddr");
}

/* The same value whether @cell comes from a capture or has been through JSON. */
static struct pd_value key_value(struct taking *taking, const struct pd_field *key,
				 struct pd_value cell, bool *is_unknown)
{
	struct pd_diff *diff = taking->diff;

	if (cell.kind == PD_SIGNED || cell.kind == PD_UNSIGNED)
		return cell.kind == PD_SIGNED && cell.signed_number < 0 ? cell
									: pd_unsigned(cell.number);
	taking->text.count = 0;
	if (cell.kind == PD_ABSENT || !pd_append_value(&taking->text, cell, '.', diff->job))
		return PD_NO_VALUE;
	struct pd_span text = pd_buffer_span(&taking->text);

	if (falls_back_on_address(key) && pd_span_starts_with(text, "0x")) {
		*is_unknown = true;
		return pd_word_name(&diff->keys.context, "[unknown]");
	}
	return pd_name_value(
		pd_diff_name(diff, strcmp(key->name, "symbol") ? text : pd_plain_symbol(text)));
}

static struct pd_diff_row *add_row(struct pd_diff *diff, struct pd_diff_event *event,
				   const struct pd_value *keys)
{
	struct pd_diff_row *row = pd_diff_new_row(diff, event);
	size_t size = diff->keys.count * sizeof(*keys);

	if (!row || !(row->keys = pd_arena_alloc(&diff->arena, size + 1, diff->job)))
		return NULL;
	memcpy(row->keys, keys, size);
	return pd_push(&event->rows, row, diff->job) ? row : NULL;
}

static struct pd_diff_row *row_of(struct taking *taking, struct pd_diff_event *event, size_t at)
{
	struct pd_diff *diff = taking->diff;
	struct pd_value keys[PD_MAX_KEYS];
	u64 words[2 * PD_MAX_KEYS];
	bool is_unknown = false;

	for (size_t i = 0; i < diff->keys.count; i++) {
		keys[i] = key_value(taking, diff->keys.items[i].field,
				    cell_at(taking, at, taking->keys[i]), &is_unknown);
		words[2 * i] = keys[i].kind;
		words[2 * i + 1] = keys[i].kind == PD_NAME ? keys[i].name->id : keys[i].number;
	}
	const struct pd_name *identity =
		pd_intern(diff->job, (struct pd_span){ (const u8 *)words,
						       2 * diff->keys.count * sizeof(*words) });
	struct pd_hash_entry *entry = identity ? pd_hash_add(&diff->rows_by_keys, (uintptr_t)event,
							     identity->id, diff->job)
					       : NULL;

	if (entry && !entry->pointer && (entry->pointer = add_row(diff, event, keys)))
		((struct pd_diff_row *)entry->pointer)->is_unknown = is_unknown;
	return entry ? entry->pointer : NULL;
}

static bool take_row(struct taking *taking, size_t at)
{
	struct pd_diff_event *event =
		pd_event_of_row(&taking->events, event_name_at(taking, at, 0));
	struct pd_diff_row *row = event ? row_of(taking, event, at) : NULL;

	if (row) {
		struct pd_event_run *run = &event->runs[taking->run];
		u64 rank = count_at(taking, at, taking->all.sum);

		add_reading(taking, row, at);
		run->rows_kept++;
		pd_add_capped(&run->cost_kept, count_at(taking, at, taking->own.sum));
		run->least_kept = PD_MIN(run->least_kept, rank);
		run->is_split |= !row->is_unknown && row->readings[taking->run].parts > 1 &&
				 taking->diff->runs[taking->run].has_other_keys;
	}
	return !pd_failed(taking->capture->job);
}

/* Programs that hold numbers as doubles round the largest. */
static bool check_sums(struct taking *taking, const struct pd_diff_event *event)
{
	const struct pd_event_run *run = &event->runs[taking->run];
	double total = (double)event->total->readings[taking->run].cost.sum;
	double missing = total - (double)run->cost_kept, rounding = total * 1e-12;
	/* With --children, --symbol leaves every sample in the total. */
	bool is_part = taking->diff->options.report.children &&
		       taking->diff->runs[taking->run].filters[PD_FILTER_SYMBOL];

	if (run->rows_kept < run->rows && missing >= -rounding)
		pd_capture_warn(taking->capture,
				"rows with %.1f%% of %s were cut from it, which hides small "
				"changes; save it without --top and --percent-limit",
				100 * fmax(missing, 0) / fmax(total, 1), run->name->text);
	else if (run->rows_kept > run->rows || (is_part ? -missing : fabs(missing)) > rounding)
		return pd_capture_refuse(taking->capture,
					 "the rows of %s do not add up to its total, as after an "
					 "edit or a merge; save the report again",
					 run->name->text);
	return true;
}

/* Each event is one row. Its count varies at least as a Poisson process of single events does. */
static bool take_counts(struct taking *taking, const struct pd_table *totals)
{
	int names = pd_table_column(totals, "event"), counts = pd_table_column(totals, "count");

	taking->table = totals;
	for (size_t at = 0; at < pd_table_row_count(totals); at++) {
		struct pd_diff_event *event =
			pd_event_of_total(&taking->events, event_name_at(taking, at, names));
		struct pd_diff_row *row = event ? row_of(taking, event, at) : NULL;

		if (row && (counts < 0 || cell_at(taking, at, counts).kind == PD_ABSENT)) {
			event->runs[taking->run].event = NULL; /* it never got its turn */
		} else if (row) {
			u64 count = count_at(taking, at, counts);

			row->readings[taking->run] = event->total->readings[taking->run] =
				(struct pd_reading){ .cost = { count, (double)count }, .parts = 1 };
		}
	}
	return !pd_failed(taking->capture->job);
}

static bool take_tables(struct taking *taking)
{
	const struct pd_table *totals = pd_document_table(taking->report, "totals");
	const struct pd_table *rows = taking->report->main;
	struct pd_diff *diff = taking->diff;

	if (diff->compares_counts)
		return take_counts(taking, totals);
	if (!take_totals(taking, totals) || !start_table(taking, rows))
		return false;
	for (size_t i = 0; i < diff->keys.count; i++)
		taking->keys[i] = pd_table_column(rows, diff->keys.items[i].name->text);
	for (size_t i = 0; i < pd_table_row_count(rows); i++)
		if (!take_row(taking, i))
			return false;
	if (!pd_check_namesakes(&taking->events))
		return false;
	pd_for_each(event, &diff->events)
		if (!check_sums(taking, *event))
			return false;
	return true;
}

bool pd_diff_take_rows(struct pd_diff *diff, const struct pd_document *report)
{
	struct taking taking = { .diff = diff,
				 .report = report,
				 .capture = report->capture,
				 .run = diff->runs_added,
				 .events = { .diff = diff, .report = report } };
	bool is_taken = pd_pair_events(&taking.events) && take_tables(&taking);

	pd_hash_free(&taking.events.namesakes);
	pd_buffer_free(&taking.text);
	return is_taken;
}
