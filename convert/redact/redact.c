#include "convert/redact/redact.h"

#include "convert/redact/redactor.h"
#include "convert/rewrite/embed.h"
#include "convert/rewrite/normalizer.h"
#include "format/base/files.h"
#include "readers/perf/features.h"

#include <unistd.h>

struct redaction {
	struct pd_pipeline *original;
	struct pd_needs needs;
	struct pd_short_paths paths;
	int fd; /* of the scratch file */
};

static bool shorten_dsos(void *context)
{
	struct redaction *redaction = context;

	return pd_shorten_dsos(redaction->original->capture, &redaction->paths);
}

/* A trace cannot be redacted, so its samples take its place. A pipe tells of one too late. */
static void ask_for_decoding(struct pd_pipeline *pipeline)
{
	struct pd_itrace_options *options = &pipeline->options.resolver.itrace;
	struct pd_itrace_request *request = pd_resolver_itrace(pipeline->resolver);

	if (!options->spec && !options->is_off &&
	    pd_header_feature(&pipeline->capture->header, PD_FEATURE_AUXTRACE))
		options->spec = request->options.spec = "";
	request->is_redacted = true;
}

/* Consumers finish in the order in which they are added. */
static bool rewrite(struct redaction *redaction, const struct pd_target *target,
		    struct pd_record_writer *writer)
{
	struct pd_pipeline *pipeline = redaction->original;
	bool embeds = target->options->embed_symbols;

	writer->normal = (struct pd_header){ .job = target->job,
					     .order = pd_normal_order(target),
					     .long_size = 8 };
	ask_for_decoding(pipeline);
	pd_pipeline_add(pipeline, &redaction->needs.consumer);
	pd_pipeline_add(pipeline, pd_deferred_open(target->job, 0, shorten_dsos, redaction));
	if (embeds)
		pd_pipeline_add(pipeline, pd_embedder_open(pd_resolver_dsos(pipeline->resolver)));
	pd_add_normalizer(pipeline, target,
			  pd_redactor_open(writer, &redaction->needs, &redaction->paths, embeds));
	return pd_pipeline_run(pipeline) && writer->head(writer, &writer->normal) &&
	       pd_output_commit(target->output);
}

static bool write_scratch_file(struct redaction *redaction)
{
	struct pd_pipeline *pipeline = redaction->original;
	struct pd_job *job = pipeline->capture->job;
	const struct pd_write_options options = {
		.endian = PD_ENDIAN_KEEP,
		.embed_symbols = !pipeline->options.resolver.symbols.no_symbols,
	};
	const struct pd_target target = { .job = job,
					  .capture = pipeline->capture,
					  .output = pd_output_open(NULL, job),
					  .options = &options };

	if (!target.output)
		return false;
	target.output->name = "a temporary file in $TMPDIR";
	target.output->fd = redaction->fd;
	struct pd_record_writer *writer = pd_writer_named("perf")->open_records(&target);

	if (writer) {
		if (rewrite(redaction, &target, writer) && lseek(redaction->fd, 0, SEEK_SET) < 0)
			pd_scratch_failed("read", job);
		pd_header_free(&writer->normal);
		writer->close(writer);
	}
	pd_output_close(target.output);
	return !pd_failed(job);
}

static struct pd_read_options options_for_rereading(struct redaction *redaction)
{
	struct pd_read_options options = redaction->original->options;

	options.redact = false;
	/* The copy has no trace, and what there was to say of one has been said. */
	options.resolver.itrace = (struct pd_itrace_options){ .is_off = true };
	options.resolver.symbols.only_stored = true;
	options.resolver.data_src_layout = PD_DATA_SRC_CANONICAL;
	return options;
}

void pd_note_redaction(struct pd_capture *capture, bool is_filtered)
{
	pd_capture_warn(
		capture,
		"redacted: removed the host name, command lines, directories, stack dumps, "
		"registers, tracepoints' text, cgroup paths%s and all of unknown layout; kept "
		"the names of functions, threads and files, build ids and numbers",
		is_filtered ? ", filtered-out processes" : "");
}

/* A warning that names a path is for the user alone. */
static void pass_on_notes(const struct pd_capture *original, struct pd_capture *redacted)
{
	struct pd_job *job = original->job;

	pd_for_each(note, &original->notes)
		if (note->is_damage)
			pd_capture_damage(redacted, PD_NO_OFFSET, "%s", note->text->text);
		else if (strchr(note->text->text, '/'))
			pd_warn(job, &job->private_notes, "%s: warning: %s", original->name,
				note->text->text);
		else
			pd_capture_warn(redacted, "%s", note->text->text);
	if (!original->is_one_of_several)
		pd_note_redaction(redacted, original->is_filtered);
}

static bool check_filters(const struct redaction *redaction)
{
	const struct pd_pipeline *pipeline = redaction->original;
	const char *const *lists = pipeline->options.resolver.filter.lists;

	if (redaction->needs.is_selective && !redaction->needs.has_threads &&
	    !pipeline->capture->is_one_of_several)
		return pd_capture_refuse(
			pipeline->capture,
			"none of its samples passed the filters, so --redact would leave nothing");
	return !pd_capture_holds_counts(pipeline->capture) ||
	       !(lists[PD_FILTER_COMM] || lists[PD_FILTER_PID] || lists[PD_FILTER_TID]) ||
	       pd_capture_refuse(pipeline->capture,
				 "--redact cannot take threads out of a 'perf stat' capture; count "
				 "only those to be shared, or drop the filter");
}

/* The copy has a trace's samples, but cannot say that they are all that ran, or where not. */
static void pass_on_trace(const struct pd_capture *original, struct pd_capture *redacted)
{
	/* For advice to the user. It may name a folder, so no output may take it. */
	redacted->trace.why_undecoded = original->trace.why_undecoded;
	if (!original->trace.is_decoded)
		return;
	redacted->trace = original->trace;
	pd_apply_features_to_events(redacted); /* for their names */
	pd_for_each(decoded, &original->header.events)
		pd_for_each(event, &redacted->header.events)
			if ((*decoded)->is_decoded && (*event)->name == (*decoded)->name) {
				(*event)->is_decoded = true;
				(*event)->is_traced = (*decoded)->is_traced;
			}
}

static struct pd_pipeline *reopen(struct redaction *redaction)
{
	const struct pd_capture *original = redaction->original->capture;
	struct pd_read_options options = options_for_rereading(redaction);
	struct pd_pipeline *pipeline =
		pd_pipeline_new(pd_redacted_name(original), &options, original->job);
	int fd = redaction->fd;

	if (!pipeline)
		return NULL;
	pipeline->capture->is_one_of_several = original->is_one_of_several;
	pass_on_notes(original, pipeline->capture);
	redaction->fd = -1;
	pipeline = pd_pipeline_attach_or_close(
		pipeline, pd_source_open(fd, pipeline->capture, options.progress));
	if (pipeline)
		pass_on_trace(original, pipeline->capture);
	return pipeline;
}

const char *pd_redacted_name(const struct pd_capture *capture)
{
	const struct pd_name *name = pd_intern(capture->job, pd_input_file_name(capture->name));

	return name ? name->text : "";
}

bool pd_redact(struct pd_pipeline **pipeline)
{
	if (!(*pipeline)->options.redact)
		return true;
	struct pd_job *job = (*pipeline)->capture->job;
	struct redaction redaction = { .original = *pipeline,
				       .paths.job = job,
				       .fd = pd_open_scratch(job) };

	pd_needs_init(&redaction.needs, redaction.original->capture);
	bool is_written =
		redaction.fd >= 0 && write_scratch_file(&redaction) && check_filters(&redaction);

	*pipeline = is_written ? reopen(&redaction) : NULL;
	pd_close(&redaction.fd);
	pd_pipeline_close(redaction.original);
	pd_needs_free(&redaction.needs);
	pd_short_paths_free(&redaction.paths);
	return *pipeline;
}
