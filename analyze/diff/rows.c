/* From the tables of one run's report to the rows of the comparison. */
#include "analyze/diff/comparison.h"

#include "analyze/diff/canonical_names.h"
#include "format/base/index.h"

#include <math.h>

/* The columns of one cost, by name and then by index; -1 if a table lacks it. */
struct cost_names {
	const char *sum, *samples, *effective_samples;
};

struct cost_columns {
	int sum, samples, effective_samples;
};

/* A report keeps events of one name apart only by their order. */
struct namesakes {
	struct pd_diff_event *last;
	struct pd_diff_event *in_totals, *in_rows; /* the next that each table can mean */
	u32 count;
};

struct taking {
	struct pd_diff *diff;
	const struct pd_document *report;
	struct pd_capture *capture; /* the report's */
	size_t run;
	struct pd_hash events; /* struct namesakes, by the id of the name that the report uses */
	struct pd_buffer text;
	const struct pd_table *table;
	struct cost_columns own, all, instructions; /* @all has callees too, with --children */
	int keys[PD_MAX_KEYS];
};

static void *new_by_run(struct pd_diff *diff, size_t size, size_t size_by_run)
{
	return pd_arena_alloc(&diff->arena, size + diff->run_count * size_by_run, diff->job);
}

static struct pd_diff_row *new_row(struct pd_diff *diff, const struct pd_diff_event *event)
{
	struct pd_diff_row *row = new_by_run(diff, sizeof(*row), sizeof(*row->readings));

	if (row)
		row->event = event;
	return row;
}

static struct pd_diff_event *event_named(struct pd_diff *diff, const struct pd_name *plain,
					 bool is_exact)
{
	struct pd_job *job = diff->job;
	struct pd_diff_event *event = pd_hash_get(&diff->events_by_name, plain->id, is_exact);

	if (event)
		return event;
	event = new_by_run(diff, sizeof(*event), sizeof(*event->runs));
	return event && (event->total = new_row(diff, event)) &&
			       pd_push(&diff->events, event, job) &&
			       pd_hash_put(&diff->events_by_name, plain->id, is_exact, event, job)
		       ? event
		       : NULL;
}

/* A saved report has only the name to go by. @plain has each modifier after a colon of its own. */
static void note_scope(struct pd_diff_event *event, const struct pd_event *recorded,
		       const char *plain)
{
	static const char *const clocks[] = { "cpu-clock",     "task-clock", "offcpu-time",
					      "duration_time", "user_time",  "system_time" };
	const char *modifiers = plain + strlen(plain);

	while (modifiers - plain >= 2 && modifiers[-2] == ':')
		modifiers -= 2;
	event->excludes_kernel |= (recorded->attr.flags & PD_ATTR_EXCLUDE_KERNEL) ||
				  (strchr(modifiers, 'u') && !strchr(modifiers, 'k'));
	event->counts_time |= pd_event_counts_time(recorded);
	for (size_t i = 0; i < PD_COUNT(clocks); i++)
		event->counts_time |= pd_starts_with(plain, clocks[i]);
}

/*
 * Where a run has both "cycles" and "cycles:p", the second pairs by its exact name. A second
 * "cycles" pairs as "cycles #2".
 */
static bool take_event(struct taking *taking, const struct pd_event *recorded)
{
	struct pd_diff *diff = taking->diff;
	const struct pd_name *name = pd_diff_name(diff, pd_name_span(recorded->name)), *plain;
	struct namesakes *namesakes = pd_find_or_alloc(&taking->events, recorded->name->id, 0,
						       &diff->arena, sizeof(*namesakes), diff->job);

	if (!namesakes)
		return false;
	taking->text.count = 0;
	if (!name || !pd_append_plain_event(&taking->text, name->text, diff->job) ||
	    !(plain = pd_intern(diff->job, pd_buffer_span(&taking->text))))
		return false;
	if (namesakes->count++) {
		name = pd_intern_format(diff->job, "%s #%u", name->text, namesakes->count);
		plain = pd_intern_format(diff->job, "%s #%u", plain->text, namesakes->count);
		if (!name || !plain)
			return false;
	}
	struct pd_diff_event *event = event_named(diff, plain, false);

	if (event && event->runs[taking->run].name && event->runs[taking->run].name != name)
		event = event_named(diff, name, true);
	if (!event)
		return false;
	struct pd_cost cost = pd_event_cost(taking->capture, recorded);

	event->name = name;
	note_scope(event, recorded, pd_buffer_text(&taking->text));
	event->runs[taking->run] = (struct pd_event_run){
		recorded,
		name,
		.least_kept = UINT64_MAX,
		.mean_period = (double)cost.period / fmax((double)cost.samples, 1),
	};
	if (namesakes->last) {
		namesakes->last->runs[taking->run].namesake = event;
		namesakes->last->runs[taking->run].shares_name = true;
		event->runs[taking->run].shares_name = true;
	} else {
		namesakes->in_totals = namesakes->in_rows = event;
	}
	namesakes->last = event;
	return true;
}

/* An event that --event left out, now or when the report was saved, has no cost rather than 0. */
static bool take_events(struct taking *taking)
{
	struct pd_value saved = pd_document_fact(taking->report, "event");
	struct pd_filter_options lists[] = {
		{ .lists[PD_FILTER_EVENT] =
			  taking->diff->options.report.filter.lists[PD_FILTER_EVENT] },
		{ .lists[PD_FILTER_EVENT] = saved.kind == PD_NAME ? saved.name->text : NULL },
	};
	struct pd_filter filters[PD_COUNT(lists)] = { 0 };
	struct pd_capture *capture = taking->capture;

	for (size_t i = 0; i < PD_COUNT(lists); i++)
		if (pd_filter_init(&filters[i], capture, &lists[i]))
			pd_filter_match_events(&filters[i]);
	pd_for_each(event, &capture->header.events)
		if (!pd_failed(capture->job) && pd_filter_passes_event(&filters[0], *event) &&
		    pd_filter_passes_event(&filters[1], *event))
			take_event(taking, *event);
	for (size_t i = 0; i < PD_COUNT(lists); i++)
		pd_filter_free(&filters[i]);
	return !pd_failed(capture->job);
}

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

	return cell.kind == PD_UNSIGNED ||
			       refuse_column(taking, taking->table->columns.items[column].name)
		       ? cell.number
		       : 0;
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
	       (pd_compares_waits(event) && runs[PD_DIFF_BASE] > 1 && runs[PD_DIFF_NEW] > 1);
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

/* NULL if it is left out. */
static struct namesakes *namesakes_of(struct taking *taking, struct pd_value name)
{
	return name.kind == PD_NAME || refuse_column(taking, "event")
		       ? pd_hash_get(&taking->events, name.name->id, 0)
		       : NULL;
}

/* An event without samples has no total, unless it was counted. */
static struct pd_diff_event *event_of_total(struct taking *taking, struct pd_value name)
{
	struct namesakes *namesakes = namesakes_of(taking, name);

	if (!namesakes)
		return NULL;
	struct pd_diff_event *event = namesakes->in_totals;

	for (struct pd_diff_event *next = event; next; next = next->runs[taking->run].namesake) {
		if (!taking->diff->compares_counts &&
		    pd_event_cost(taking->capture, next->runs[taking->run].event).samples) {
			event = next;
			break;
		}
	}
	if (event && event->runs[taking->run].namesake)
		namesakes->in_totals = event->runs[taking->run].namesake;
	return event;
}

/* Each event has as many rows as its total says. */
static struct pd_diff_event *event_of_row(struct taking *taking, struct pd_value name)
{
	struct namesakes *namesakes = namesakes_of(taking, name);

	if (!namesakes)
		return NULL;
	for (;;) {
		const struct pd_event_run *run = &namesakes->in_rows->runs[taking->run];

		if (!run->namesake || run->rows_kept < run->rows)
			return namesakes->in_rows;
		namesakes->in_rows = run->namesake;
	}
}

static bool take_totals(struct taking *taking, const struct pd_table *totals)
{
	int rows = pd_table_column(totals, "rows");

	if (!start_table(taking, totals))
		return false;
	if (rows < 0 && pd_table_row_count(totals))
		return refuse_column(taking, "rows");
	for (size_t at = 0; at < pd_table_row_count(totals); at++) {
		struct pd_diff_event *event = event_of_total(taking, cell_at(taking, at, 0));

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
	struct pd_diff_row *row = new_row(diff, event);
	size_t size = diff->keys.count * sizeof(*keys);

	if (!row || !(row->keys = new_by_run(diff, size + 1, 0)))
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
	struct pd_diff_event *event = event_of_row(taking, cell_at(taking, at, 0));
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

static bool check_namesakes(struct taking *taking, const struct pd_event_run *run)
{
	return !run->shares_name || run->rows_kept >= run->rows ||
	       pd_capture_refuse(taking->capture,
				 "rows were cut from it, so its events named %s cannot be told "
				 "apart; save it without --top and --percent-limit",
				 run->event->name->text);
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
		struct pd_diff_event *event = event_of_total(taking, cell_at(taking, at, names));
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
	const struct pd_table *rows = taking->report->main;
	struct pd_diff *diff = taking->diff;

	if (diff->compares_counts)
		return take_events(taking) &&
		       take_counts(taking, pd_document_table(taking->report, "totals"));
	if (!take_events(taking) ||
	    !take_totals(taking, pd_document_table(taking->report, "totals")) ||
	    !start_table(taking, rows))
		return false;
	for (size_t i = 0; i < diff->keys.count; i++)
		taking->keys[i] = pd_table_column(rows, diff->keys.items[i].name->text);
	for (size_t i = 0; i < pd_table_row_count(rows); i++)
		if (!take_row(taking, i))
			return false;
	pd_for_each(event, &diff->events)
		if (!check_namesakes(taking, &(*event)->runs[taking->run]))
			return false;
	pd_for_each(event, &diff->events)
		if (!check_sums(taking, *event))
			return false;
	return true;
}

bool pd_diff_take_rows(struct pd_diff *diff, const struct pd_document *report)
{
	struct taking taking = { diff, report, report->capture, .run = diff->runs_added };
	bool is_taken = take_tables(&taking);

	pd_hash_free(&taking.events);
	pd_buffer_free(&taking.text);
	return is_taken;
}
