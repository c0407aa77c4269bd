/* What lies behind the handles of pdconv.h. */
#pragma once

#include "convert/pdconv.h"
#include "convert/pipeline.h"

struct pdconv {
	struct pd_job job;
	char *name;
	struct pd_pipeline *pipeline;
	bool was_read, was_finished;
	struct pd_buffer metadata;
};

/* False, with the error set, unless @capture is ready to be read. Afterwards it is not. */
bool pd_start_reading(struct pdconv *capture);
enum pdconv_status pd_status_of(const struct pdconv *capture);
