#include "convert/convert.h"
#include "convert/destination.h"
#include "convert/library/handle.h"
#include "readers/perf/features.h"
#include "writers/json/metadata.h"

#include <fcntl.h>
#include <unistd.h>

#define KNOWN_FLAGS (PDCONV_NO_SYMBOLS | PDCONV_NO_DEMANGLE | PDCONV_INLINE | PDCONV_SRCLINE)

/* A shorter struct is an older caller's. A longer one may only ask for what we know. */
static bool read_options(const struct pdconv_options *given, struct pd_symbol_options *symbols,
			 struct pd_job *job)
{
	struct pdconv_options options = { 0 };
	bool asks_for_more = false;

	if (!given)
		return true;
	if (given->size < sizeof(given->size))
		return pd_fail(job, PD_BAD_USAGE, "the options' size is not set");
	memcpy(&options, given, PD_MIN(given->size, sizeof(options)));
	for (size_t at = sizeof(options); at < given->size; at++)
		asks_for_more |= ((const u8 *)given)[at] != 0;
	*symbols = (struct pd_symbol_options){
		.symfs = options.symfs,
		.kallsyms = options.kallsyms,
		.vmlinux = options.vmlinux,
		.buildid_dir = options.buildid_dir,
		.no_symbols = options.flags & PDCONV_NO_SYMBOLS,
		.no_demangle = options.flags & PDCONV_NO_DEMANGLE,
		.inlines = options.flags & PDCONV_INLINE,
		.source_lines = options.flags & PDCONV_SRCLINE,
	};
	return (!asks_for_more && !(options.flags & ~(size_t)KNOWN_FLAGS)) ||
	       pd_fail(job, PD_BAD_USAGE,
		       "the options ask for something newer than this libpdconv");
}

/* Opens @path if @fd is not given. */
static void open_input(struct pdconv *capture, const char *path, const int *fd,
		       const struct pdconv_options *options)
{
	struct pd_read_options read = { 0 };

	if (!capture->name || !read_options(options, &read.resolver.symbols, &capture->job))
		return;
	int input = fd ? fcntl(*fd, F_DUPFD_CLOEXEC, 0) : open(path, O_RDONLY | O_CLOEXEC);

	if (input < 0) {
		pd_fail_errno(&capture->job, "cannot open %s", capture->name);
		return;
	}
	capture->pipeline = pd_pipeline_new(capture->name, &read, &capture->job);
	if (!capture->pipeline) {
		close(input);
		return;
	}
	pd_pipeline_attach(capture->pipeline,
			   pd_source_open(input, capture->pipeline->capture, read.progress), &read);
}

struct pdconv *pdconv_open(const char *path, const struct pdconv_options *options)
{
	struct pdconv *capture = calloc(1, sizeof(*capture));

	if (capture) {
		capture->name = pd_format(&capture->job, "%s", path);
		open_input(capture, path, NULL, options);
	}
	return capture;
}

struct pdconv *pdconv_open_fd(int fd, const struct pdconv_options *options)
{
	struct pdconv *capture = calloc(1, sizeof(*capture));

	if (capture) {
		capture->name = pd_format(&capture->job, "/dev/fd/%d", fd);
		open_input(capture, NULL, &fd, options);
	}
	return capture;
}

void pdconv_close(struct pdconv *capture)
{
	if (!capture)
		return;
	pd_pipeline_close(capture->pipeline);
	pd_buffer_free(&capture->metadata);
	pd_free(capture->name);
	pd_job_free(&capture->job);
	free(capture);
}

const char *pdconv_error(const struct pdconv *capture)
{
	if (!capture)
		return "out of memory";
	return pd_failed(&capture->job) ? capture->job.message : NULL;
}

const char *pdconv_metadata(struct pdconv *capture)
{
	if (pdconv_error(capture))
		return NULL;
	struct pd_capture *model = capture->pipeline->capture;
	struct pd_output *output = pd_output_open(NULL, PD_UNCOMPRESSED, &capture->job);
	struct pd_json json;

	if (!output)
		return NULL;
	output->memory = &capture->metadata;
	capture->metadata.count = 0;
	if (!capture->was_read)
		pd_apply_features_to_events(model);
	pd_json_init(&json, output, PD_JSON_INDENTED);
	pd_json_open(&json, NULL, "{}");
	pd_json_add_preamble(&json, &model->header);
	if (capture->was_finished)
		pd_json_add_ending(&json, model);
	pd_json_close(&json);
	pd_json_free(&json);
	pd_output_commit(output);
	pd_output_close(output);
	return pd_failed(&capture->job) ? NULL : pd_buffer_text(&capture->metadata);
}

bool pd_start_reading(struct pdconv *capture)
{
	if (pdconv_error(capture))
		return false;
	if (capture->was_read)
		return pd_fail(&capture->job, PD_BAD_USAGE, "%s: it has been read; open it again",
			       capture->name);
	return capture->was_read = true;
}

enum pdconv_status pd_status_of(const struct pdconv *capture)
{
	if (pdconv_error(capture))
		return PDCONV_FAILED;
	return capture->pipeline->capture->notes.has_damage ? PDCONV_DAMAGED : PDCONV_DONE;
}

enum pdconv_status pdconv_convert(struct pdconv *capture, const char *path, const char *format)
{
	struct pd_output_options options = { path, format, .write = { 0 } };

	if (!pd_start_reading(capture) ||
	    !pd_check_output_spares(path, capture->name, &capture->job))
		return PDCONV_FAILED;
	struct pd_target target = {
		.job = &capture->job,
		.capture = capture->pipeline->capture,
		.options = &options.write,
		.writer = pd_choose_writer(&options, PD_CONTENT_CAPTURE, "jsonl", &capture->job),
	};

	target.output = target.writer
				? pd_output_open(path, pd_compression_for_path(path), &capture->job)
				: NULL;
	capture->was_finished = target.output && pd_convert(capture->pipeline, &target) &&
				pd_output_commit(target.output);
	pd_output_close(target.output);
	return pd_status_of(capture);
}
