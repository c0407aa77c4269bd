/*
 * Turns any capture into its normal form, which is the same whatever container it came in, and
 * which normalizing again leaves as it is.
 */
#pragma once

#include "convert/pipeline.h"
#include "writers/record_writer.h"

/* Adds a consumer that feeds @writer. It takes that over, also on failure; NULL is a failure. */
bool pd_add_normalizer(struct pd_pipeline *pipeline, const struct pd_target *target,
		       struct pd_record_writer *writer);
