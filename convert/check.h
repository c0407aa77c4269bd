/* Checks one input after another. One that cannot be read is a finding, not a failure. */
#pragma once

#include "analyze/check/findings.h"
#include "convert/pipeline.h"

/* Where it is unreadable, *@cause says why until the job ends; otherwise that is NULL. */
bool pd_check_input(struct pd_findings *findings, const char *path, struct pd_read_options options,
		    const struct pd_name **cause);
