/* Samples as JSON objects, streamed from pieces that were escaped beforehand. */
#pragma once

#include "writers/samples/line.h"

/* It starts zeroed. */
struct pd_json_samples {
	struct pd_output *output;
	struct pd_line_writer line;
	struct pd_name_cache names;
	struct pd_buffer scratch;
};

bool pd_json_samples_init(struct pd_json_samples *json, const struct pd_target *target);
void pd_json_samples_free(struct pd_json_samples *json);
void pd_json_write_sample(struct pd_json_samples *json, const struct pd_sample *sample);
