/* One of several inputs, while it is open. It is a job of its own, which any thread may run. */
#pragma once

#include "convert/merge/adopt.h"
#include "convert/pipeline.h"

struct pd_merged_input {
	struct pd_job job;
	struct pd_pipeline *pipeline; /* NULL before it is opened, and once it has been read */
	struct pd_capture *capture;   /* then what is left of it */
	struct pd_adoption adoption;
};

struct pd_merged_input *pd_merged_input_new(struct pd_job *parent);
/* Lets go of its files and symbol tables. */
void pd_merged_input_keep_capture(struct pd_merged_input *input);
void pd_merged_input_close(struct pd_merged_input *input);
