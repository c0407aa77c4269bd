/* Several inputs as one capture, which any consumer takes. */
#pragma once

#include "convert/pipeline.h"
#include "format/base/list.h"

/*
 * Where @paths are one recording, whole or in pieces, this is that recording's own pipeline.
 * Otherwise its capture has @merged_inputs, and gives no records. An input that cannot be read is
 * noted as damage.
 */
struct pd_pipeline *pd_merge_open(const struct pd_texts *paths,
				  const struct pd_read_options *options, struct pd_job *job);
