#include "convert/analyses.h"

#include "analyze/activity/activity.h"
#include "analyze/info/overview.h"
#include "analyze/stacks/collector.h"
#include "convert/redact/paths.h"
#include "readers/lines/source_text.h"

#define TOP_ROWS 1000

/* Each is left out where the capture does not allow it. */
static const struct pd_report_options reports[] = {
	{ .kind = PD_REPORT_PROFILE, .is_optional = true, .top = TOP_ROWS, .sort = "symbol,dso" },
	{ .kind = PD_REPORT_MEM,
	  .is_optional = true,
	  .top = TOP_ROWS,
	  .sort = "mem,symbol,dso,symbol_daddr" },
	{ .kind = PD_REPORT_IPC, .is_optional = true, .top = TOP_ROWS },
	{ .kind = PD_REPORT_STAT, .is_optional = true },
};

static bool has_memory_levels(const struct pd_table *levels)
{
	int column = pd_table_column(levels, "mem");

	for (size_t row = 0; row < pd_table_row_count(levels); row++)
		if (!pd_span_is(pd_value_span(pd_table_cell(levels, row, (size_t)column)), "N/A"))
			return true;
	return false;
}

/* 'perf record -d' and '--call-graph dwarf' ask for data sources that few events can give. */
static bool hide_empty_memory_tables(void *document)
{
	struct pd_table *levels = pd_document_table(document, "levels");
	struct pd_table *accesses = pd_document_table(document, "mem");

	if (levels && accesses && !has_memory_levels(levels))
		levels->hidden = accesses->hidden = true;
	return true;
}

static bool add_capture_facts(void *document)
{
	return pd_add_capture_facts(document);
}

static bool add_overview(void *document)
{
	return pd_add_overview(document);
}

/* Resolving everything shows which objects' symbols a conversion would need. */
bool pd_add_info(struct pd_pipeline *pipeline, struct pd_document *document)
{
	return pd_pipeline_add(
		pipeline, pd_deferred_open(document->job, PD_USUAL_PARTS, add_overview, document));
}

static const struct pd_name *source_text(void *dsos, const struct pd_frame *frame)
{
	return pd_source_text(dsos, frame);
}

struct pd_consumer *pd_add_report(struct pd_pipeline *pipeline, struct pd_report_options options,
				  struct pd_document *document)
{
	options.filter = pipeline->options.resolver.filter;
	/* Several inputs are each redacted later; a single one already is. */
	if (pipeline->options.redact || pipeline->options.resolver.symbols.only_stored)
		options.filter = pd_shorten_filters(options.filter, document->job);
	if (options.kind == PD_REPORT_BRANCHES && !options.is_optional)
		pd_resolver_itrace(pipeline->resolver)->options.for_branches = true;
	options.source_text = source_text;
	options.source_context = pd_resolver_dsos(pipeline->resolver);
	pd_resolver_filter(pipeline->resolver)->leaves_symbols |= options.children;
	struct pd_consumer *report = pd_report_open(&options, document);

	return pd_pipeline_add(pipeline, report) ? report : NULL;
}

bool pd_add_analyses(struct pd_pipeline *pipeline, unsigned wanted, struct pd_document *document,
		     struct pd_stacks *stacks)
{
	struct pd_job *job = document->job;

	if (wanted & PD_ANALYZE_REPORTS)
		pd_pipeline_add(pipeline, pd_deferred_open(job, 0, add_capture_facts, document));
	if (wanted & PD_ANALYZE_STACKS) {
		document->stacks = stacks;
		stacks->by_function = wanted & PD_ANALYZE_BY_FUNCTION;
		pd_pipeline_add(pipeline, pd_stack_collector_open(stacks, pipeline->capture));
	}
	if (wanted & PD_ANALYZE_ACTIVITY) {
		document->stacks = stacks;
		pd_pipeline_add(pipeline, pd_activity_open(stacks, pipeline->capture));
	}
	if (wanted & PD_ANALYZE_REPORTS) {
		for (size_t i = 0; i < PD_COUNT(reports); i++) {
			struct pd_report_options options = reports[i];

			/* Activity has every row of the profile, which then only adds its facts. */
			if (options.kind == PD_REPORT_PROFILE && (wanted & PD_ANALYZE_ACTIVITY))
				options.sort = "event";
			pd_add_report(pipeline, options, document);
		}
		pd_pipeline_add(pipeline,
				pd_deferred_open(job, 0, hide_empty_memory_tables, document));
	}
	return !pd_failed(job);
}
