/* Reports, diffs and checks, and the cells of their tables. */
#include "convert/library/handle.h"

#include <limits.h>
#include <math.h>

static const struct pd_report_options kinds[] = {
	[PDCONV_PROFILE] = { .kind = PD_REPORT_PROFILE },
	[PDCONV_CHILDREN] = { .kind = PD_REPORT_PROFILE, .children = true },
	[PDCONV_BRANCHES] = { .kind = PD_REPORT_BRANCHES },
	[PDCONV_MEM] = { .kind = PD_REPORT_MEM },
	[PDCONV_IPC] = { .kind = PD_REPORT_IPC },
	[PDCONV_IPC_COUNTERS] = { .kind = PD_REPORT_IPC, .ipc_method = PD_IPC_COUNTERS },
	[PDCONV_IPC_BRANCHES] = { .kind = PD_REPORT_IPC, .ipc_method = PD_IPC_BRANCHES },
	[PDCONV_STAT] = { .kind = PD_REPORT_STAT },
	[PDCONV_SCHED] = { .kind = PD_REPORT_SCHED },
};

static enum pdconv_status run_for_tables(struct pdconv *capture)
{
	if (pd_pipeline_run(capture->pipeline))
		capture->tables = &capture->report;
	return pdconv_status(capture);
}

enum pdconv_status pdconv_report(struct pdconv *capture,
				 const struct pdconv_report_options *options)
{
	struct pdconv_report_options known = { 0 };

	if (!pd_start_reading(capture) ||
	    !pd_copy_options(capture, options, &known, sizeof(known)) ||
	    !pd_check_known(capture, known.kind, PD_COUNT(kinds) - 1))
		return PDCONV_FAILED;
	struct pd_report_options report = kinds[known.kind];

	report.sort = known.sort;
	report.top = (unsigned)PD_MIN(known.top, UINT_MAX);
	report.interval = known.interval;
	report.percent_limit = known.percent_limit;
	report.parent = known.parent;
	if (known.call_graph && !pd_parse_call_graph(known.call_graph, &report.calls,
						     &report.call_limit, &capture->job))
		return PDCONV_FAILED;
	capture->report = pd_document_of(capture->pipeline->capture);
	pd_add_report(capture->pipeline, report, &capture->report);
	return run_for_tables(capture);
}

enum pdconv_status pdconv_info(struct pdconv *capture)
{
	if (!pd_start_reading(capture))
		return PDCONV_FAILED;
	capture->report = pd_document_of(capture->pipeline->capture);
	pd_add_info(capture->pipeline, &capture->report);
	return run_for_tables(capture);
}

static void compare_records(struct pdconv *handle, size_t base_runs, const char *ignored_fields)
{
	struct pd_record_comparison *comparison = &handle->exact;

	if (base_runs != 1 || handle->inputs.count != 2) {
		pd_fail(&handle->job, PD_BAD_USAGE, "PDCONV_EXACT takes one capture a side");
		return;
	}
	*comparison = (struct pd_record_comparison){ .paths = { handle->inputs.items[0],
								handle->inputs.items[1] },
						     .ignored_fields = ignored_fields,
						     .read = handle->read };
	if (!pd_compare_records(comparison, &handle->job))
		return;
	for (size_t side = 0; side < PD_SIDES; side++)
		pd_inherit_notes(&handle->job.notes, comparison->sides[side].pipeline->capture);
	handle->tables = &comparison->document;
	handle->verdict = comparison->exact.differences.count ? PDCONV_DIFFERENT : PDCONV_DONE;
}

static void compare_costs(struct pdconv *handle, size_t base_runs,
			  const struct pdconv_diff_options *given)
{
	struct pd_comparison *comparison = &handle->comparison;
	const struct pd_texts *inputs = &handle->inputs;
	struct pd_texts base = { .items = inputs->items, .count = base_runs };
	struct pd_texts changed = { .items = base_runs ? inputs->items + base_runs : NULL,
				    .count = inputs->count - base_runs };

	*comparison = (struct pd_comparison){
		.options = {
			.report = kinds[given->kind],
			.threshold = given->threshold ? *given->threshold : NAN,
			.min_share = given->min_share ? *given->min_share : NAN,
			.normalize = given->flags & PDCONV_NORMALIZE,
			.hides_small_rows = given->flags & PDCONV_HIDE_SMALL_ROWS,
		},
		.paths = { base, changed },
		.read = handle->read,
		.draws_stacks = given->flags & PDCONV_WITH_STACKS,
	};
	comparison->options.report.sort = given->sort;
	if (!pd_compare(comparison, &handle->job))
		return;
	handle->tables = &comparison->document;
	handle->verdict = pd_diff_regression(comparison->diff) ? PDCONV_DIFFERENT : PDCONV_DONE;
}

struct pdconv *pdconv_diff(const char *const *base, const char *const *changed,
			   const struct pdconv_options *options,
			   const struct pdconv_diff_options *diff_options)
{
	struct pdconv *handle = pd_handle_new(options);
	struct pdconv_diff_options known = { 0 };

	if (!handle)
		return NULL;
	size_t base_runs = pd_add_inputs(handle, base);

	pd_add_inputs(handle, changed);
	pd_copy_options(handle, diff_options, &known, sizeof(known));
	pd_check_known(handle, known.flags, 2 * PDCONV_HIDE_SMALL_ROWS - 1);
	pd_check_known(handle, known.kind, PD_COUNT(kinds) - 1);
	if (pdconv_error(handle))
		return handle;
	if (known.flags & PDCONV_EXACT)
		compare_records(handle, base_runs, known.ignore);
	else
		compare_costs(handle, base_runs, &known);
	return handle;
}

struct pdconv *pdconv_check(const char *const *paths, const struct pdconv_options *options)
{
	struct pdconv *handle = pd_handle_new(options);
	const struct pd_name *cause;

	if (!handle)
		return NULL;
	if (!pd_add_inputs(handle, paths))
		pd_fail(&handle->job, PD_BAD_USAGE, "there is no input to check");
	if (pdconv_error(handle) || !pd_findings_init(&handle->findings, &handle->job))
		return handle;
	pd_for_each(input, &handle->inputs)
		if (!pd_check_input(&handle->findings, *input, handle->read, &cause))
			return handle;
	handle->tables = &handle->findings.document;
	handle->verdict = handle->findings.worst == PD_WARNING ? PDCONV_DONE : PDCONV_DAMAGED;
	return handle;
}

static const struct pd_table *table_named(const struct pdconv *handle, const char *name)
{
	if (pdconv_error(handle) || !handle->tables)
		return NULL;
	return name ? pd_document_table(handle->tables, name) : handle->tables->main;
}

size_t pdconv_rows(struct pdconv *tables, const char *table)
{
	const struct pd_table *found = table_named(tables, table);

	return found ? pd_table_row_count(found) : 0;
}

const char *pdconv_column(struct pdconv *tables, const char *table, size_t index)
{
	const struct pd_table *found = table_named(tables, table);

	return found && index < found->columns.count ? found->columns.items[index].name : NULL;
}

static struct pd_value cell_at(struct pdconv *tables, const char *table, size_t row,
			       const char *column)
{
	const struct pd_table *found = table_named(tables, table);
	int index = found ? pd_table_column(found, column) : -1;

	return index >= 0 && row < pd_table_row_count(found)
		       ? pd_table_cell(found, row, (size_t)index)
		       : PD_NO_VALUE;
}

const char *pdconv_cell_text(struct pdconv *tables, const char *table, size_t row,
			     const char *column)
{
	const char *text =
		tables ? pd_text_for_caller(tables, cell_at(tables, table, row, column)) : NULL;
	const struct pd_name *kept = text ? pd_intern_text(&tables->job, text) : NULL;

	return kept ? kept->text : NULL;
}

int pdconv_cell_number(struct pdconv *tables, const char *table, size_t row, const char *column,
		       uint64_t *number)
{
	return pd_number_for_caller(cell_at(tables, table, row, column), number);
}

int pdconv_cell_real(struct pdconv *tables, const char *table, size_t row, const char *column,
		     double *real)
{
	struct pd_value value = cell_at(tables, table, row, column);

	*real = 0;
	if (value.kind == PD_REAL)
		*real = value.real;
	else if (value.kind == PD_UNSIGNED)
		*real = (double)value.number;
	else if (value.kind == PD_SIGNED || value.kind == PD_SECONDS)
		*real = (double)value.signed_number;
	return pd_is_number(value);
}
