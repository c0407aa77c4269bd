/* Samples as JSON objects, streamed from pieces that were escaped beforehand. */
#pragma once

#include "writers/json/emitter.h"
#include "writers/samples/line.h"

/* It starts zeroed. */
struct pd_json_samples {
	struct pd_json json;
	struct pd_line_writer line;
	const struct pd_name *label_keys[PD_ACCESS_LABEL_COUNT]; /* of data_src */
};

bool pd_json_samples_init(struct pd_json_samples *samples, const struct pd_target *target);
void pd_json_samples_free(struct pd_json_samples *samples);
void pd_json_write_sample(struct pd_json_samples *samples, const struct pd_sample *sample);
