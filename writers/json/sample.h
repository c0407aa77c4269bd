/* Samples as JSON objects, streamed from pieces that were escaped beforehand. */
#pragma once

#include "writers/name_cache.h"
#include "writers/samples/selection.h"

struct pd_json_step {
	const struct pd_selected *selected;
	struct pd_span key;
};

/* It starts zeroed. */
struct pd_json_samples {
	struct pd_output *output;
	struct pd_selection selection;
	struct pd_name_cache names;
	struct pd_buffer scratch;
	/* The selected fields that samples of @planned_type have. */
	PD_VECTOR(struct pd_json_step) plan;
	u64 planned_type;
};

bool pd_json_samples_init(struct pd_json_samples *json, const struct pd_write_job *job);
void pd_json_samples_free(struct pd_json_samples *json);
void pd_json_write_sample(struct pd_json_samples *json, const struct pd_sample *sample);
