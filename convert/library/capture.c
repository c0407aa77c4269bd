/* Opening a capture, describing it, and writing it or its tables. */
#include "convert/convert.h"
#include "convert/library/handle.h"
#include "convert/merge/merge.h"
#include "convert/redact/redact.h"
#include "readers/perf/features.h"
#include "writers/json/metadata.h"

#include <fcntl.h>
#include <unistd.h>

/* Takes over @fd, which is negative right after a failure to open it. */
static void read_from(struct pdconv *capture, int fd)
{
	if (fd < 0) {
		pd_fail_errno(&capture->job, "cannot open %s", capture->name);
		return;
	}
	(void)pd_push(&capture->inputs, capture->name, &capture->job);
	capture->pipeline = pd_pipeline_new(capture->name, &capture->read, &capture->job);
	if (!capture->pipeline)
		close(fd);
	else if (pd_pipeline_attach(
			 capture->pipeline,
			 pd_source_open(fd, capture->pipeline->capture, capture->read.progress)))
		pd_redact(&capture->pipeline);
}

struct pdconv *pdconv_open(const char *path, const struct pdconv_options *options)
{
	struct pdconv *capture = pd_handle_new(options);

	if (!capture)
		return NULL;
	capture->name = pd_format(&capture->job, "%s", path);
	if (!pdconv_error(capture))
		read_from(capture, open(path, O_RDONLY | O_CLOEXEC));
	return capture;
}

struct pdconv *pdconv_open_fd(int fd, const struct pdconv_options *options)
{
	struct pdconv *capture = pd_handle_new(options);

	if (!capture)
		return NULL;
	capture->name = pd_format(&capture->job, "/dev/fd/%d", fd);
	if (!pdconv_error(capture))
		read_from(capture, fcntl(fd, F_DUPFD_CLOEXEC, 0));
	return capture;
}

struct pdconv *pdconv_open_all(const char *const *paths, const struct pdconv_options *options)
{
	struct pdconv *capture = pd_handle_new(options);

	if (!capture)
		return NULL;
	if (!pd_add_inputs(capture, paths))
		pd_fail(&capture->job, PD_BAD_USAGE, "there is no input to open");
	if (pdconv_error(capture))
		return capture;
	capture->name = pd_format(&capture->job, "%s", paths[0]);
	capture->pipeline = pd_merge_open(&capture->inputs, &capture->read, &capture->job);
	if (capture->pipeline && !capture->pipeline->feeder)
		pd_redact(&capture->pipeline);
	return capture;
}

const char *pdconv_metadata(struct pdconv *capture)
{
	if (pdconv_error(capture) || !capture->pipeline)
		return NULL;
	struct pd_capture *model = capture->pipeline->capture;
	struct pd_output *output = pd_output_open(NULL, &capture->job);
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
	if (capture->pipeline->has_finished)
		pd_json_add_ending(&json, model);
	pd_json_close(&json);
	pd_json_free(&json);
	pd_output_commit(output);
	pd_output_close(output);
	return pd_failed(&capture->job) ? NULL : pd_buffer_text(&capture->metadata);
}

static struct pd_write_options write_options(const struct pdconv_write_options *given)
{
	struct pd_write_options options = {
		.fields = given->fields,
		.labels.items = (const char **)given->labels,
		.separator = given->separator,
		.csv_verbatim = given->flags & PDCONV_CSV_VERBATIM,
		.bom = given->flags & PDCONV_BOM,
		.compress_records = given->flags & PDCONV_COMPRESS,
		.compat = given->flags & PDCONV_COMPAT,
		.embed_symbols = given->flags & PDCONV_EMBED_SYMBOLS,
	};

	while (given->labels && given->labels[options.labels.count])
		options.labels.count++;
	if (given->flags & (PDCONV_BIG_ENDIAN | PDCONV_KEEP_ENDIAN))
		options.endian = given->flags & PDCONV_BIG_ENDIAN ? PD_ENDIAN_BIG : PD_ENDIAN_KEEP;
	return options;
}

static void write_to(struct pdconv *handle, const struct pd_output_options *destination)
{
	const struct pd_document *tables = handle->tables;
	struct pd_target target = { .job = &handle->job,
				    .capture = tables ? tables->capture : NULL,
				    .options = &destination->write };

	target.writer =
		tables ? pd_choose_writer(destination, PD_CONTENT_DOCUMENT, "text", target.job)
		       : pd_choose_writer(destination, PD_CONTENT_CAPTURE, "jsonl", target.job);
	if (!target.writer || !pd_open_destination(&target, destination, &handle->read))
		return;
	if (tables ? target.writer->write_document(&target, tables)
		   : pd_convert(handle->pipeline, target))
		pd_output_commit(target.output);
	pd_output_close(target.output);
}

enum pdconv_status pdconv_write(struct pdconv *capture, const char *path, const char *format,
				const struct pdconv_write_options *options)
{
	struct pdconv_write_options known = { 0 };

	if (pdconv_error(capture) || !pd_copy_options(capture, options, &known, sizeof(known)) ||
	    !pd_check_known(capture, known.flags, 2 * PDCONV_EMBED_SYMBOLS - 1))
		return PDCONV_FAILED;
	if (!capture->tables && !pd_start_reading(capture))
		return PDCONV_FAILED;
	pd_for_each(input, &capture->inputs)
		if (!pd_check_output_spares(path, *input, &capture->job))
			return PDCONV_FAILED;
	write_to(capture, &(struct pd_output_options){
				  .path = path, .format = format, .write = write_options(&known) });
	return pdconv_status(capture);
}

enum pdconv_status pdconv_convert(struct pdconv *capture, const char *path, const char *format)
{
	return pdconv_write(capture, path, format, NULL);
}
