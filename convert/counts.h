/* A 'perf stat record' file has no samples, so converting it gives its counts in their place. */
#pragma once

#include "convert/pipeline.h"
#include "writers/writer.h"

/* Opens the job's writer, which takes either a capture or a document, for whichever it will be. */
struct pd_consumer *pd_open_for_samples_or_counts(struct pd_pipeline *pipeline,
						  const struct pd_target *target);
