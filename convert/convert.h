#pragma once

#include "convert/pipeline.h"
#include "writers/writer.h"

/* Runs the whole of a capture into the target's writer. The output is left to be committed. */
bool pd_convert(struct pd_pipeline *pipeline, struct pd_target target);
