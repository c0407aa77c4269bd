/* A comparison of runs, each of which is a capture or a saved report. */
#pragma once

#include "analyze/diff/diff.h"
#include "convert/analyses.h"

struct pd_compared_run {
	struct pd_pipeline *pipeline;
	struct pd_document report; /* its stacks are NULL unless they were wanted and are known */
	struct pd_stacks stacks;
};

/* It starts zeroed but for the first four. The limits in @options are NAN for their defaults. */
struct pd_comparison {
	struct pd_diff_options options;
	struct pd_texts paths[PD_SIDES]; /* files, directories, or "-" */
	struct pd_read_options read;
	bool draws_stacks;

	struct pd_document document;
	struct pd_diff *diff;
	struct pd_compared_run drawn[PD_SIDES]; /* the first of each side, if it draws stacks */
};

bool pd_compare(struct pd_comparison *comparison, struct pd_job *job);
void pd_comparison_free(struct pd_comparison *comparison);
