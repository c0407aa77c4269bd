/* Choosing where output goes and in which format, and converting a capture to it. */
#pragma once

#include "convert/pipeline.h"
#include "writers/writer.h"

struct pd_output_options {
	const char *path;   /* NULL or "-" for standard output */
	const char *format; /* NULL to go by the path */
	struct pd_file_options file;
	struct pd_write_options write;
};

enum pd_content {
	PD_CONTENT_CAPTURE,
	PD_CONTENT_DOCUMENT,
};

bool pd_writer_takes(const struct pd_writer *writer, enum pd_content content);
/* By -f, else by the extension, else @fallback for standard output. */
const struct pd_writer *pd_choose_writer(const struct pd_output_options *options,
					 enum pd_content content, const char *fallback,
					 struct pd_job *job);
/* Fails if writing @output would destroy @input, or part of it. */
bool pd_check_output_spares(const char *output, const char *input, struct pd_job *job);
/* Opens the target's output for its writer, unless that is a file which @read names. */
bool pd_open_destination(struct pd_target *target, const struct pd_output_options *options,
			 const struct pd_read_options *read);

/* Runs the whole of a capture into the target's writer. The output is left to be committed. */
bool pd_convert(struct pd_pipeline *pipeline, struct pd_target target);
