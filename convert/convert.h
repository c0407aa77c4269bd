#pragma once

#include "convert/pipeline.h"
#include "writers/writer.h"

/* Runs the whole of a capture into @writer. The output is left to be committed. */
bool pd_convert(struct pd_pipeline *pipeline, const struct pd_writer *writer,
		struct pd_write_job *job);
