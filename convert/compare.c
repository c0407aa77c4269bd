#include "convert/compare.h"

#include "convert/redact/paths.h"
#include "convert/redact/redact.h"
#include "readers/baseline/baseline.h"

#include <math.h>
#include <sys/stat.h>

#define DEFAULT_THRESHOLD 5
#define DEFAULT_MIN_SHARE 1

/* NULL after a failure, and for a saved report, which it reads. */
static struct pd_source *open_source(struct pd_compared_run *run, int fd,
				     struct pd_progress progress)
{
	struct pd_capture *capture = run->pipeline->capture;
	struct stat status;

	if (!fstat(fd, &status) && S_ISDIR(status.st_mode))
		return pd_directory_open(fd, capture, progress);
	struct pd_input *input = pd_input_open(fd, capture, progress);

	if (input && !pd_is_baseline(input))
		return pd_source_by_content(input);
	if (input)
		pd_baseline_read(input, &run->report);
	pd_input_close(input);
	return NULL;
}

/* A pipe shows only later whether it holds samples or counts, so each gets a report at first. */
static bool add_report(struct pd_diff *diff, struct pd_compared_run *run)
{
	struct pd_pipeline *pipeline = run->pipeline;
	struct pd_report_options options = pd_diff_report_options(diff);
	struct pd_consumer *samples = pd_add_report(pipeline, options, &run->report);

	if (!samples || options.kind != PD_REPORT_PROFILE)
		return samples;
	struct pd_consumer *counts = pd_add_report(
		pipeline, (struct pd_report_options){ .kind = PD_REPORT_STAT }, &run->report);

	if (!counts || !pd_pipeline_read_header(pipeline))
		return false;
	pd_tee_drop(&pipeline->tee, pd_capture_holds_counts(pipeline->capture) ? samples : counts);
	return true;
}

/* Its bytes say which kind of run it is. */
static bool read_run(struct pd_comparison *comparison, struct pd_compared_run *run,
		     const char *path, bool wants_stacks)
{
	struct pd_job *job = comparison->document.job;
	int fd;

	run->pipeline = pd_pipeline_for_path(path, &comparison->read, &fd, job);
	if (!run->pipeline)
		return false;
	run->report = pd_document_of(run->pipeline->capture);
	struct pd_source *source = open_source(run, fd, comparison->read.progress);

	if (!source && comparison->read.redact)
		run->pipeline->capture->name = pd_redacted_name(run->pipeline->capture);
	if (!source || !pd_pipeline_attach(run->pipeline, source) || !pd_redact(&run->pipeline))
		return !pd_failed(job);
	run->report = pd_document_of(run->pipeline->capture);
	pd_pipeline_add(run->pipeline,
			pd_diff_open_callers(comparison->diff, run->pipeline->capture));
	if (wants_stacks)
		pd_add_analyses(run->pipeline, PD_ANALYZE_ACTIVITY, &run->report, &run->stacks);
	return add_report(comparison->diff, run) && pd_pipeline_run(run->pipeline);
}

static void close_run(struct pd_compared_run *run)
{
	pd_document_free(&run->report);
	pd_stacks_free(&run->stacks);
	pd_pipeline_close(run->pipeline);
}

static bool add_runs(struct pd_comparison *comparison, enum pd_side side)
{
	pd_for_each(path, &comparison->paths[side]) {
		PD_SCOPED(close_run) struct pd_compared_run passing = { 0 };
		bool is_drawn = comparison->draws_stacks && path == comparison->paths[side].items;
		struct pd_compared_run *run = is_drawn ? &comparison->drawn[side] : &passing;

		if (!read_run(comparison, run, *path, is_drawn) ||
		    !pd_diff_add_run(comparison->diff, &run->report))
			return false;
	}
	return true;
}

static bool add_stacks(struct pd_comparison *comparison)
{
	struct pd_compared_run *base = &comparison->drawn[PD_SIDE_BASE];
	struct pd_compared_run *new = &comparison->drawn[PD_SIDE_NEW];

	if (!base->report.stacks || !new->report.stacks)
		return true;
	comparison->document.stacks = &new->stacks;
	return pd_diff_pair_stacks(comparison->diff, &base->stacks, &new->stacks);
}

static bool settle_options(struct pd_comparison *comparison, struct pd_job *job)
{
	struct pd_diff_options *options = &comparison->options;

	for (size_t side = 0; side < PD_SIDES; side++) {
		options->runs[side] = comparison->paths[side].count;
		if (!options->runs[side] || options->runs[side] > PD_MAX_RUNS)
			return pd_fail(job, PD_BAD_USAGE,
				       "a side takes at least one run, and at most %d runs",
				       PD_MAX_RUNS);
	}
	if (options->report.kind == PD_REPORT_BRANCHES || options->report.kind == PD_REPORT_SCHED ||
	    options->report.kind == PD_REPORT_STAT)
		return pd_fail(job, PD_BAD_USAGE,
			       "only profiles, memory accesses and IPC can be compared");
	if (options->report.kind == PD_REPORT_IPC && options->normalize)
		return pd_fail(job, PD_BAD_USAGE, "IPC is a ratio, and needs no --normalize");
	if (options->min_share > 100)
		return pd_fail(job, PD_BAD_USAGE, "--min-share: no row has more than 100%%");
	options->threshold = isnan(options->threshold) ? DEFAULT_THRESHOLD : options->threshold;
	options->min_share = isnan(options->min_share) ? DEFAULT_MIN_SHARE : options->min_share;
	options->report.filter = comparison->read.resolver.filter;
	if (comparison->read.redact)
		options->report.filter = pd_shorten_filters(options->report.filter, job);
	return true;
}

bool pd_compare(struct pd_comparison *comparison, struct pd_job *job)
{
	comparison->document = pd_document_of_several(job, "diff");
	if (!settle_options(comparison, job))
		return false;
	comparison->diff = pd_diff_new(&comparison->options, &comparison->document);
	if (!comparison->diff || !add_runs(comparison, PD_SIDE_BASE) ||
	    !add_runs(comparison, PD_SIDE_NEW))
		return false;
	return pd_diff_finish(comparison->diff) && add_stacks(comparison);
}

void pd_comparison_free(struct pd_comparison *comparison)
{
	pd_diff_free(comparison->diff);
	pd_document_free(&comparison->document);
	for (size_t side = 0; side < PD_SIDES; side++)
		close_run(&comparison->drawn[side]);
}
