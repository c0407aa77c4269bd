#include "convert/convert.h"

#include "convert/analyses.h"
#include "convert/rewrite/embed.h"
#include "convert/rewrite/normalizer.h"
#include "writers/tables/columns.h"

static bool write_analyses(void *context)
{
	struct pd_target *target = context;

	return target->writer->write_analyses(target);
}

static bool write_counts(void *context)
{
	struct pd_target *target = context;

	return pd_select_columns(target->analyses, target) &&
	       target->writer->write_document(target, target->analyses);
}

/*
 * A 'perf stat record' file has no samples, so its counts are written in their place. A pipe shows
 * which it holds only as it goes by, so both ways are open until its header has been read.
 */
static void add_for_samples_or_counts(struct pd_pipeline *pipeline, struct pd_target *target)
{
	struct pd_report_options options = { .kind = PD_REPORT_STAT, .as_recorded = true };
	struct pd_consumer *report = pd_add_report(pipeline, options, target->analyses);
	struct pd_consumer *writer = report ? target->writer->open(target) : NULL;

	if (!pd_pipeline_add(pipeline, writer) || !pd_pipeline_read_header(pipeline))
		return;
	target->analyses->is_conversion = pd_capture_holds_counts(pipeline->capture);
	pd_tee_drop(&pipeline->tee, target->analyses->is_conversion ? writer : report);
	if (target->analyses->is_conversion)
		pd_pipeline_add(pipeline, pd_deferred_open(target->job, 0, write_counts, target));
}

static void add_writer(struct pd_pipeline *pipeline, struct pd_target *target)
{
	const struct pd_writer *writer = target->writer;

	if (writer->open_records)
		pd_add_normalizer(pipeline, target, writer->open_records(target));
	else if (writer->write_analyses)
		pd_pipeline_add(pipeline, pd_deferred_open(target->job, 0, write_analyses, target));
	else if (writer->write_document && !writer->analyses)
		add_for_samples_or_counts(pipeline, target);
	else
		pd_pipeline_add(pipeline, writer->open(target));
}

static bool compresses_while_reading(const struct pd_target *target)
{
	return target->writer->compresses_samples ||
	       (target->output->compression && !target->writer->write_analyses);
}

/* Consumers finish in the order in which they are added, so the writer comes last. */
bool pd_convert(struct pd_pipeline *pipeline, struct pd_target target)
{
	PD_SCOPED(pd_stacks_free) struct pd_stacks stacks = { 0 };
	PD_SCOPED(pd_document_free) struct pd_document analyses = pd_document_of(pipeline->capture);

	target.capture = pipeline->capture;
	target.analyses = &analyses;
	pipeline->tee.target = &target;
	if (pipeline->feeder && target.writer->open_records)
		return pd_fail(target.job, PD_BAD_USAGE,
			       "only the pieces of one --switch-output recording can be joined "
			       "into %s; different recordings can go into one report, parquet, "
			       "json, csv, pprof or html",
			       target.writer->name);
	if (pipeline->options.resolver.off_cpu && target.writer->open_records)
		return pd_fail(
			target.job, PD_BAD_USAGE,
			"%s output keeps the switches as they are; pass --off-cpu when you read it",
			target.writer->name);
	if (target.options->embed_symbols && !target.writer->open_records)
		return pd_fail(target.job, PD_BAD_USAGE,
			       "--embed-symbols is for perf.data output, not %s",
			       target.writer->name);
	/* Of only two threads, the second does more good by compressing. */
	if (pipeline->tee.jobs == 2 && compresses_while_reading(&target))
		pipeline->tee.jobs = 1;
	if (target.options->embed_symbols)
		pd_pipeline_add(pipeline, pd_embedder_open(pd_resolver_dsos(pipeline->resolver)));
	if (pd_add_analyses(pipeline, target.writer->analyses, &analyses, &stacks))
		add_writer(pipeline, &target);
	return pd_pipeline_run(pipeline);
}
