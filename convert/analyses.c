#include "convert/analyses.h"

#include "analyze/activity/activity.h"
#include "analyze/info/overview.h"
#include "analyze/report/report.h"
#include "analyze/stacks/collector.h"

#define TOP_ROWS 1000

/* Each is left out where the capture does not allow it. */
static const struct {
	enum pd_report_kind kind;
	unsigned top;
	const char *sort;
} reports[] = {
	{ PD_REPORT_PROFILE, TOP_ROWS, "symbol,dso" },
	{ PD_REPORT_MEM, TOP_ROWS, "mem,symbol,dso,symbol_daddr" },
	{ PD_REPORT_IPC, TOP_ROWS, NULL },
	{ PD_REPORT_STAT, 0, NULL },
};

struct analyses {
	struct pd_consumer consumer;
	struct pd_document document;
	struct pd_stacks stacks;
	unsigned wanted;
	struct pd_consumer *analyzers[PD_COUNT(reports) + 2];
	size_t count;
};

static bool begin(struct pd_consumer *self)
{
	struct analyses *analyses = (struct analyses *)self;

	for (size_t i = 0; i < analyses->count; i++) {
		struct pd_consumer *analyzer = analyses->analyzers[i];

		if (analyzer->begin && !analyzer->begin(analyzer))
			return false;
		self->parts |= analyzer->parts;
	}
	return true;
}

static bool take_record(struct pd_consumer *self, const struct pd_record *record)
{
	struct analyses *analyses = (struct analyses *)self;

	for (size_t i = 0; i < analyses->count; i++) {
		struct pd_consumer *analyzer = analyses->analyzers[i];

		if (analyzer->record && !analyzer->record(analyzer, record))
			return false;
	}
	return true;
}

static bool take_sample(struct pd_consumer *self, const struct pd_sample *sample)
{
	struct analyses *analyses = (struct analyses *)self;

	for (size_t i = 0; i < analyses->count; i++) {
		struct pd_consumer *analyzer = analyses->analyzers[i];

		if (analyzer->sample && !analyzer->sample(analyzer, sample))
			return false;
	}
	return true;
}

static bool has_memory_levels(const struct pd_table *levels)
{
	int column = pd_table_column(levels, "mem");

	for (size_t row = 0; row < pd_table_row_count(levels); row++)
		if (!pd_span_is(pd_value_span(pd_table_row(levels, row)[column]), "N/A"))
			return true;
	return false;
}

/* 'perf record -d' and '--call-graph dwarf' ask for data sources that few events can give. */
static void hide_empty_memory_tables(struct pd_document *document)
{
	struct pd_table *levels = pd_document_table(document, "levels");
	struct pd_table *accesses = pd_document_table(document, "mem");

	if (levels && accesses && !has_memory_levels(levels))
		levels->hidden = accesses->hidden = true;
}

static bool finish(struct pd_consumer *self)
{
	struct analyses *analyses = (struct analyses *)self;

	if ((analyses->wanted & PD_ANALYZE_REPORTS) && !pd_add_capture_facts(&analyses->document))
		return false;
	for (size_t i = 0; i < analyses->count; i++) {
		struct pd_consumer *analyzer = analyses->analyzers[i];

		if (analyzer->finish && !analyzer->finish(analyzer))
			return false;
	}
	hide_empty_memory_tables(&analyses->document);
	return true;
}

static void close_analyses(struct pd_consumer *self)
{
	struct analyses *analyses = (struct analyses *)self;

	while (analyses->count--)
		pd_consumer_close(analyses->analyzers[analyses->count]);
	pd_document_free(&analyses->document);
	pd_stacks_free(&analyses->stacks);
	pd_free(analyses);
}

static void open_analyzers(struct analyses *analyses, struct pd_pipeline *pipeline)
{
	struct pd_document *document = &analyses->document;

	if (analyses->wanted & PD_ANALYZE_STACKS) {
		document->stacks = &analyses->stacks;
		analyses->stacks.by_function = analyses->wanted & PD_ANALYZE_BY_FUNCTION;
		analyses->analyzers[analyses->count++] =
			pd_stack_collector_open(&analyses->stacks, document->capture);
	}
	if (analyses->wanted & PD_ANALYZE_ACTIVITY)
		analyses->analyzers[analyses->count++] = pd_activity_open(document);
	for (size_t i = 0; (analyses->wanted & PD_ANALYZE_REPORTS) && i < PD_COUNT(reports); i++) {
		struct pd_report_options options = {
			.kind = reports[i].kind,
			.sort = reports[i].sort,
			.top = reports[i].top,
			.filter = pipeline->filter,
			.dsos = pd_resolver_dsos(pipeline->resolver),
			.is_optional = true,
		};

		analyses->analyzers[analyses->count++] = pd_report_open(&options, document);
	}
}

struct pd_consumer *pd_analyses_open(struct pd_pipeline *pipeline, unsigned wanted,
				     struct pd_target *target)
{
	struct analyses *analyses = pd_new(struct analyses, pipeline->capture->job);

	if (!analyses)
		return NULL;
	analyses->consumer = (struct pd_consumer){ .begin = begin,
						   .record = take_record,
						   .sample = take_sample,
						   .finish = finish,
						   .close = close_analyses };
	analyses->document = pd_document_of(pipeline->capture);
	analyses->wanted = wanted;
	open_analyzers(analyses, pipeline);
	if (pd_failed(pipeline->capture->job)) {
		close_analyses(&analyses->consumer);
		return NULL;
	}
	target->analyses = &analyses->document;
	return &analyses->consumer;
}
