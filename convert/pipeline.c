#include "convert/pipeline.h"

#include "analyze/report/count_cutter.h"
#include "format/base/files.h"
#include "format/base/text.h"
#include "readers/chains/joiner.h"
#include "readers/order/sorter.h"
#include "readers/perf/features.h"
#include "readers/symbols/host_ids.h"

#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

struct run {
	struct pd_pipeline *pipeline;
	struct pd_consumer *const *consumers;
	size_t count;
	bool has_begun;
	struct pd_consumer *copier; /* the one that copies the capture, or NULL */
	struct pd_count_cutter cutter;
};

struct pd_pipeline *pd_pipeline_new(const char *name, const struct pd_read_options *options,
				    struct pd_job *job)
{
	struct pd_pipeline *pipeline = pd_new(struct pd_pipeline, job);

	if (!pipeline)
		return NULL;
	/* A large --memory-limit is asked for on top of the default. */
	job->budget.limit = options->memory_budget;
	if (!options->memory_budget)
		job->budget.limit =
			PD_DEFAULT_BUDGET + PD_MIN(options->memory_limit, UINT64_MAX / 2);
	pipeline->filter = options->resolver.filter;
	pipeline->capture = pd_capture_new(name, job);
	if (pipeline->capture) {
		pipeline->capture->is_filtered = pd_filters_anything(&options->resolver.filter);
		pipeline->resolver = pd_resolver_new(pipeline->capture, &options->resolver);
	}
	if (pipeline->resolver)
		return pipeline;
	pd_pipeline_close(pipeline);
	return NULL;
}

bool pd_pipeline_attach(struct pd_pipeline *pipeline, struct pd_source *unsorted,
			const struct pd_read_options *options)
{
	if (unsorted && options->intercept)
		unsorted =
			options->intercept(options->intercept_context, unsorted, pipeline->capture);
	if (unsorted)
		pipeline->source = pd_joiner_open(
			pd_sorter_open(unsorted, pipeline->capture, options->memory_limit),
			pipeline->capture);
	return pipeline->source;
}

static int open_path(struct pd_capture *capture, const char *path)
{
	if (capture->header.from_stdin && isatty(STDIN_FILENO)) {
		pd_capture_refuse(capture, "it is a terminal; pipe a capture in, or name a file");
		return -1;
	}
	int fd = capture->header.from_stdin ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
					    : open(path, O_RDONLY | O_CLOEXEC);

	if (fd < 0)
		pd_fail_errno(capture->job, "cannot open %s", capture->name);
	return fd;
}

struct pd_pipeline *pd_pipeline_for_path(const char *path, const struct pd_read_options *options,
					 int *fd, struct pd_job *job)
{
	bool from_stdin = pd_is_standard_stream(path);
	struct pd_pipeline *pipeline =
		pd_pipeline_new(from_stdin ? "standard input" : path, options, job);

	if (!pipeline)
		return NULL;
	pipeline->capture->header.from_stdin = from_stdin;
	*fd = open_path(pipeline->capture, path);
	if (*fd >= 0)
		return pipeline;
	pd_pipeline_close(pipeline);
	return NULL;
}

struct pd_pipeline *pd_pipeline_open(const char *path, const struct pd_read_options *options,
				     struct pd_job *job)
{
	int fd;
	struct pd_pipeline *pipeline = pd_pipeline_for_path(path, options, &fd, job);

	if (pipeline &&
	    pd_pipeline_attach(pipeline, pd_source_open(fd, pipeline->capture, options->progress),
			       options))
		return pipeline;
	pd_pipeline_close(pipeline);
	return NULL;
}

void pd_pipeline_close(struct pd_pipeline *pipeline)
{
	if (!pipeline)
		return;
	pd_source_close(pipeline->source);
	pd_resolver_free(pipeline->resolver);
	pd_capture_free(pipeline->capture);
	pd_free(pipeline);
}

static PD_RARE bool begin(struct run *run)
{
	struct pd_resolver *resolver = run->pipeline->resolver;
	unsigned parts = 0;

	run->has_begun = true;
	pd_apply_features_to_events(run->pipeline->capture);
	if (!pd_resolver_take_in_events(resolver))
		return false;
	for (size_t i = 0; i < run->count; i++) {
		struct pd_consumer *consumer = run->consumers[i];

		if (consumer->begin && !consumer->begin(consumer))
			return false;
		parts |= consumer->parts;
	}
	return pd_resolver_start(resolver, parts);
}

static inline void pass_samples(struct run *run, const struct pd_record *record)
{
	struct pd_resolver *resolver = run->pipeline->resolver;
	struct pd_consumer *const *first = run->consumers, *const *end = first + run->count;

	for (const struct pd_sample *sample; (sample = pd_resolver_next(resolver));)
		for (struct pd_consumer *const *consumer = first; consumer < end; consumer++)
			if ((*consumer)->sample && !(*consumer)->sample(*consumer, sample))
				return;
	for (struct pd_consumer *const *consumer = first; consumer < end; consumer++)
		if ((*consumer)->sample_record && !(*consumer)->sample_record(*consumer, record))
			return;
}

static PD_RARE void pass_record(struct run *run, const struct pd_record *record)
{
	struct pd_switch change;

	for (size_t i = 0; i < run->count; i++) {
		struct pd_consumer *consumer = run->consumers[i];

		if (consumer == run->copier && run->pipeline->capture->is_filtered
			    ? !pd_cut_counts(&run->cutter, record, consumer)
			    : consumer->record && !consumer->record(consumer, record))
			return;
		if (consumer->context_switch &&
		    pd_resolver_switch(run->pipeline->resolver, record, &change) &&
		    !consumer->context_switch(consumer, &change))
			return;
	}
}

static void warn_of_gaps(struct pd_capture *capture)
{
	char losses[PD_LOSSES_SIZE];

	if (pd_capture_losses(capture, losses))
		pd_capture_warn(capture,
				"%s; a lower rate (-F) or a larger buffer (-m) avoids that",
				losses);
	if (pd_lacks_its_directory(capture))
		pd_capture_damage(
			capture, PD_NO_OFFSET,
			"it is, or was made from, the head of a --threads recording, whose "
			"samples are in the data.N files; pass the whole directory");
	if (!capture->header.events.count)
		pd_capture_damage(capture, PD_NO_OFFSET, "it ends before describing any event");
}

static void warn_of_unknowns(struct pd_capture *capture)
{
	u64 count = capture->read.unknown_records;

	if (count)
		pd_capture_warn(capture, "passed over %" PRIu64 " record%s of unknown types", count,
				pd_plural(count));
	pd_for_each(feature, &capture->header.features)
		if (!pd_feature_layout(feature->id))
			pd_capture_warn(capture, "passed over the unknown header feature %" PRIu32,
					feature->id);
}

static PD_RARE bool finish(struct run *run)
{
	if (run->copier && !pd_cut_last_counts(&run->cutter, run->copier))
		return false;
	warn_of_gaps(run->pipeline->capture);
	if (run->copier)
		pd_find_host_build_ids(pd_resolver_dsos(run->pipeline->resolver));
	else
		warn_of_unknowns(run->pipeline->capture);
	pd_resolver_finish(run->pipeline->resolver);
	for (size_t i = 0; i < run->count && !pd_failed(run->pipeline->capture->job); i++)
		if (run->consumers[i]->finish && !run->consumers[i]->finish(run->consumers[i]))
			return false;
	return !pd_failed(run->pipeline->capture->job);
}

static bool feed(struct run *run)
{
	struct pd_pipeline *pipeline = run->pipeline;
	struct pd_job *job = pipeline->capture->job;
	struct pd_record_batch batch = { 0 };
	const struct pd_record *record;

	while (!pd_failed(job) && (record = pd_source_pull(pipeline->source, &batch))) {
		bool is_sample = record->type == PD_RECORD_SAMPLE;

		if (record == batch.records)
			pd_resolver_expect(pipeline->resolver, batch.records, batch.count);
		if (is_sample && !run->has_begun && !begin(run))
			return false;
		if (!pd_resolver_feed(pipeline->resolver, record))
			continue;
		if (is_sample)
			pass_samples(run, record);
		else
			pass_record(run, record);
	}
	return !pd_failed(job) && (run->has_begun || begin(run)) && finish(run);
}

bool pd_pipeline_run(struct pd_pipeline *pipeline, struct pd_consumer *const *consumers,
		     size_t count)
{
	struct run run = { pipeline, consumers, count,
			   .cutter = { .counts.capture = pipeline->capture,
				       .options = &pipeline->filter } };

	for (size_t i = 0; i < count; i++)
		if (consumers[i]->copies_capture)
			run.copier = consumers[i];
	bool has_run = feed(&run);

	pd_count_cutter_free(&run.cutter);
	return has_run;
}
