#pragma once

#include "convert/pipeline.h"
#include "writers/writer.h"

/* Runs the analyzers for @wanted, of enum pd_analysis, and leaves their results in
 * @target->analyses. */
struct pd_consumer *pd_analyses_open(struct pd_pipeline *pipeline, unsigned wanted,
				     struct pd_target *target);
