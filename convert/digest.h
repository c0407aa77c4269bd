#pragma once

#include "convert/pipeline.h"
#include "writers/writer.h"

/* Runs the analyzers for @wanted, of enum pd_digest, and leaves their results in @job->digest. */
struct pd_consumer *pd_digest_open(struct pd_pipeline *pipeline, unsigned wanted,
				   struct pd_write_job *job);
