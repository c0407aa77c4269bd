#include "convert/pipeline.h"

#include "arch/arch.h"
#include "format/base/files.h"
#include "format/base/text.h"
#include "readers/chains/joiner.h"
#include "readers/order/sorter.h"
#include "readers/perf/features.h"

#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

static struct pd_source *inspect(struct pd_source *input, struct pd_pipeline *pipeline)
{
	const struct pd_read_options *options = &pipeline->options;

	return options->inspect
		       ? options->inspect(options->inspect_context, input, pipeline->capture)
		       : input;
}

static struct pd_source *sort_by_time(struct pd_source *input, struct pd_pipeline *pipeline)
{
	return pd_sorter_open(input, pipeline->capture, pipeline->options.memory_limit);
}

static struct pd_source *join_callchains(struct pd_source *input, struct pd_pipeline *pipeline)
{
	return pd_joiner_open(input, pipeline->capture);
}

/* From the reader to the resolver. Each takes over its input, also when it fails and gives NULL. */
static struct pd_source *(*const record_stages[])(struct pd_source *, struct pd_pipeline *) = {
	inspect,
	sort_by_time,
	join_callchains,
};

bool pd_pipeline_attach(struct pd_pipeline *pipeline, struct pd_source *reader)
{
	pipeline->source = reader;
	for (size_t i = 0; pipeline->source && i < PD_COUNT(record_stages); i++)
		pipeline->source = record_stages[i](pipeline->source, pipeline);
	return pipeline->source;
}

struct pd_pipeline *pd_pipeline_attach_or_close(struct pd_pipeline *pipeline,
						struct pd_source *reader)
{
	if (pd_pipeline_attach(pipeline, reader) && !pd_failed(pipeline->capture->job))
		return pipeline;
	pd_pipeline_close(pipeline);
	return NULL;
}

/* Waits become samples when the redacted copy is read, so their event is not there before. */
static struct pd_resolver_options resolver_options(const struct pd_read_options *options)
{
	struct pd_resolver_options resolver = options->resolver;

	if (options->redact && resolver.off_cpu) {
		resolver.off_cpu = false;
		resolver.filter.lists[PD_FILTER_EVENT] = NULL;
	}
	/* The copy lacks the directories that these matched. Only its waits are yet to pass. */
	if (resolver.symbols.only_stored && resolver.filter.lists[PD_FILTER_SYMBOL])
		resolver.filter.lists[PD_FILTER_SYMBOL] = "*";
	if (resolver.symbols.only_stored && resolver.filter.lists[PD_FILTER_DSO])
		resolver.filter.lists[PD_FILTER_DSO] = "*";
	return resolver;
}

void pd_set_budget(struct pd_job *job, const struct pd_read_options *options)
{
	job->budget.limit = options->memory_budget;
	/* A large --memory-limit comes on top of the default. */
	if (!options->memory_budget)
		job->budget.limit =
			PD_DEFAULT_BUDGET + PD_MIN(options->memory_limit, UINT64_MAX / 2);
}

struct pd_pipeline *pd_pipeline_new(const char *name, const struct pd_read_options *options,
				    struct pd_job *job)
{
	if (!job->parent)
		pd_set_budget(job, options);
	struct pd_pipeline *pipeline = pd_new(struct pd_pipeline, job);

	if (!pipeline)
		return NULL;
	struct pd_resolver_options resolver = resolver_options(options);

	pipeline->options = *options;
	pipeline->capture = pd_capture_new(name, job);
	if (pipeline->capture) {
		pd_tee_init(&pipeline->tee, pipeline->capture, options->jobs);
		pipeline->resolver =
			pd_resolver_new(pipeline->capture, &resolver, &pipeline->tee.demand);
	}
	if (!pipeline->resolver) {
		pd_pipeline_close(pipeline);
		return NULL;
	}
	pd_resolver_itrace(pipeline->resolver)->jobs = options->jobs;
	return pipeline;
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

	if (!pipeline)
		return NULL;
	return pd_pipeline_attach_or_close(
		pipeline, pd_source_open(fd, pipeline->capture, options->progress));
}

struct pd_capture *pd_pipeline_leave_capture(struct pd_pipeline *pipeline)
{
	if (!pipeline)
		return NULL;
	struct pd_capture *capture = pipeline->capture;

	pd_tee_free(&pipeline->tee);
	if (pipeline->feeder)
		pipeline->feeder->close(pipeline->feeder);
	pd_source_close(pipeline->source);
	pd_resolver_free(pipeline->resolver);
	pd_free(pipeline);
	return capture;
}

void pd_pipeline_close(struct pd_pipeline *pipeline)
{
	pd_capture_free(pd_pipeline_leave_capture(pipeline));
}

/* The record that is to be fed next; NULL at the end. */
static const struct pd_record *peek_record(struct pd_pipeline *pipeline)
{
	if (pipeline->is_exhausted || pd_failed(pipeline->capture->job))
		return NULL;
	const struct pd_record *record = pd_source_peek(pipeline->source, &pipeline->records);

	pipeline->is_exhausted = !record;
	return record;
}

/* Up to @most of the records that have been read, as far as @batch has room. */
static void feed(struct pd_pipeline *pipeline, size_t most, struct pd_batch *batch)
{
	struct pd_record_batch *unfed = &pipeline->records;

	unfed->used += pd_resolver_feed(pipeline->resolver, unfed->records + unfed->used,
					PD_MIN(most, unfed->count - unfed->used), batch);
}

static void feed_tee(struct pd_pipeline *pipeline, size_t most)
{
	if (!pd_batch_is_full(pipeline->tee.filling) || pd_tee_hand_over(&pipeline->tee))
		feed(pipeline, most, pipeline->tee.filling);
}

bool pd_pipeline_read_header(struct pd_pipeline *pipeline)
{
	struct pd_capture *capture = pipeline->capture;
	const struct pd_record *record;

	if (pipeline->has_header)
		return !pd_failed(capture->job);
	pipeline->has_header = true;
	if (!pd_tee_start_batch(&pipeline->tee))
		return false;
	if (pipeline->feeder)
		return pipeline->feeder->read_headers(pipeline->feeder);
	while ((record = peek_record(pipeline)) &&
	       !pd_resolver_gives_samples(pipeline->resolver, record))
		feed_tee(pipeline, 1);
	capture->has_samples = record;
	pd_tee_drain(&pipeline->tee);
	if (pd_failed(capture->job))
		return false;
	pd_apply_features_to_events(capture);
	pd_take_in_topology(capture);
	return pd_resolver_take_in_events(pipeline->resolver);
}

/* The redacted copy was made before the consumers could say what they need. */
static bool check_demand(const struct pd_pipeline *pipeline)
{
	const struct pd_resolver_options *options = &pipeline->options.resolver;

	if (!options->symbols.only_stored)
		return true;
	if (options->filter.lists[PD_FILTER_SYMBOL] &&
	    pd_resolver_filter(pipeline->resolver)->leaves_symbols)
		return pd_fail(pipeline->capture->job, PD_BAD_USAGE,
			       "--redact would take away the samples of what --symbol calls; write "
			       "a redacted capture, and report on that");
	return options->symbols.source_lines ||
	       !(pipeline->tee.demand.parts & (PD_PART_SOURCE_LINE | PD_PART_ALL_LINES)) ||
	       pd_fail(pipeline->capture->job, PD_BAD_USAGE,
		       "--redact keeps source lines only if you pass --srcline");
}

static bool begin(struct pd_pipeline *pipeline, unsigned more_parts)
{
	pipeline->has_begun = true;
	if (!pd_pipeline_read_header(pipeline) || !pd_tee_begin(&pipeline->tee))
		return false;
	pipeline->tee.demand.parts |= more_parts;
	return check_demand(pipeline) && pd_resolver_start(pipeline->resolver);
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

static void sum_up(struct pd_pipeline *pipeline)
{
	warn_of_gaps(pipeline->capture);
	pd_warn_of_overridden_arch(pipeline->capture);
	if (pipeline->copies_capture)
		pd_find_host_build_ids(pd_resolver_dsos(pipeline->resolver));
	else
		warn_of_unknowns(pipeline->capture);
	pd_resolver_finish(pipeline->resolver);
}

static void finish(struct pd_pipeline *pipeline)
{
	pd_tee_drain(&pipeline->tee);
	if (pd_failed(pipeline->capture->job))
		return;
	if (!pipeline->feeder)
		sum_up(pipeline);
	pipeline->has_finished = pd_tee_finish(&pipeline->tee);
}

static void feed_all(struct pd_pipeline *pipeline)
{
	if (pipeline->feeder) {
		while (pipeline->feeder->fill(pipeline->feeder) && pd_tee_hand_over(&pipeline->tee))
			;
		return;
	}
	while (peek_record(pipeline))
		feed_tee(pipeline, PD_BATCH_RECORDS);
	while (pipeline->tee.filling &&
	       !pd_resolver_flush(pipeline->resolver, pipeline->tee.filling))
		pd_tee_hand_over(&pipeline->tee);
}

bool pd_pipeline_run(struct pd_pipeline *pipeline)
{
	if (begin(pipeline, 0)) {
		feed_all(pipeline);
		finish(pipeline);
	}
	pd_tee_close_consumers(&pipeline->tee);
	return pipeline->has_finished;
}

bool pd_pipeline_fill(struct pd_pipeline *pipeline, struct pd_batch *batch)
{
	if (!pipeline->has_begun && !begin(pipeline, pipeline->tee.demand.parts))
		return false;
	while (peek_record(pipeline)) {
		if (pd_batch_is_full(batch))
			return true;
		feed(pipeline, PD_BATCH_RECORDS, batch);
	}
	if (!pd_failed(batch->job) && !pd_resolver_flush(pipeline->resolver, batch))
		return true;
	finish(pipeline);
	return false;
}

/* Reads no further than it must, so that a live pipe's samples come at once. False at the end. */
static bool step(struct pd_pipeline *pipeline)
{
	if (pipeline->feeder)
		return pipeline->feeder->fill(pipeline->feeder);
	struct pd_batch *batch = pipeline->tee.filling;

	if (!peek_record(pipeline))
		return !pd_resolver_flush(pipeline->resolver, batch);
	feed(pipeline, 1, batch);
	return true;
}

const struct pd_sample *pd_pipeline_next(struct pd_pipeline *pipeline, unsigned parts)
{
	if (pipeline->has_finished || (!pipeline->has_begun && !begin(pipeline, parts)))
		return NULL;
	struct pd_tee *tee = &pipeline->tee;

	while (pipeline->next_sample == tee->filling->samples.count) {
		pd_batch_clear(tee->filling);
		pipeline->next_sample = 0;
		if (!step(pipeline) && !tee->filling->samples.count) {
			finish(pipeline);
			return NULL;
		}
	}
	if (pd_failed(pipeline->capture->job))
		return NULL;
	return &tee->filling->samples.items[pipeline->next_sample++];
}
