/* One input of a comparison: a capture that is reported on, or a report that was saved. */
#pragma once

#include "analyze/report/report.h"
#include "convert/pipeline.h"
#include "format/model/stack_tree.h"

/* It starts zeroed but for @wants_stacks. */
struct pd_reported_run {
	bool wants_stacks;
	struct pd_pipeline *pipeline;
	struct pd_document report; /* its stacks are NULL unless they were wanted and are known */
	struct pd_stacks stacks;
};

/* @path is a file, a directory, or "-"; its bytes say which kind it is. */
bool pd_run_read(struct pd_reported_run *run, const char *path, const struct pd_read_options *read,
		 const struct pd_report_options *report, struct pd_job *job);
void pd_run_close(struct pd_reported_run *run);
