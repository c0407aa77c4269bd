#include "convert/run.h"

#include "analyze/stacks/collector.h"
#include "readers/baseline/baseline.h"

#include <sys/stat.h>

static bool report_on(struct pd_reported_run *run, struct pd_report_options options)
{
	struct pd_job *job = run->pipeline->capture->job;
	struct pd_consumer *consumers[2] = { 0 };

	options.dsos = pd_resolver_dsos(run->pipeline->resolver);
	consumers[0] = pd_report_open(&options, &run->report);
	if (run->wants_stacks) {
		run->stacks.by_function = true;
		run->report.stacks = &run->stacks;
		consumers[1] = pd_stack_collector_open(&run->stacks, run->pipeline->capture);
	}
	bool is_complete =
		!pd_failed(job) && pd_pipeline_run(run->pipeline, consumers, 1 + run->wants_stacks);

	pd_consumer_close(consumers[0]);
	pd_consumer_close(consumers[1]);
	return is_complete;
}

/* NULL after a failure, and for a saved report, which it reads. */
static struct pd_source *open_source(struct pd_reported_run *run, int fd,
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

bool pd_run_read(struct pd_reported_run *run, const char *path, const struct pd_read_options *read,
		 const struct pd_report_options *report, struct pd_job *job)
{
	int fd;

	run->pipeline = pd_pipeline_for_path(path, read, &fd, job);
	if (!run->pipeline)
		return false;
	run->report = pd_document_of(run->pipeline->capture);
	struct pd_source *source = open_source(run, fd, read->progress);

	if (!source)
		return !pd_failed(job);
	return pd_pipeline_attach(run->pipeline, source, read) && report_on(run, *report);
}

void pd_run_close(struct pd_reported_run *run)
{
	pd_document_free(&run->report);
	pd_stacks_free(&run->stacks);
	pd_pipeline_close(run->pipeline);
}
