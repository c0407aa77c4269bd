/* Compares the reports of two sets of runs, and says what got worse by more than noise. */
#pragma once

#include "analyze/report/report.h"
#include "format/model/stack_tree.h"

#define PD_MAX_RUNS 100 /* on each side */

enum pd_diff_side {
	PD_DIFF_BASE,
	PD_DIFF_NEW,
	PD_DIFF_SIDES,
};

struct pd_diff_options {
	/* A profile, mem or IPC report, whose keys are "symbol" unless it says otherwise. */
	struct pd_report_options report;
	double threshold, min_share; /* in percent */
	bool normalize;
	bool hides_small_rows; /* those below @min_share */
	size_t runs[PD_DIFF_SIDES];
};

struct pd_diff;

/* @document is about several captures, and gets the notes of all runs. @options is copied. */
struct pd_diff *pd_diff_new(const struct pd_diff_options *options, struct pd_document *document);
void pd_diff_free(struct pd_diff *diff);

/* How to report on a run that is a capture. */
struct pd_report_options pd_diff_report_options(const struct pd_diff *diff);
/* Takes the report of the next run: first those of the base, then the new ones. */
bool pd_diff_add_run(struct pd_diff *diff, const struct pd_document *report);

/* After the last run. Adds the tables "totals" and "diff", or refuses sides that do not compare. */
bool pd_diff_finish(struct pd_diff *diff);
/* After that: a sentence about what regressed, or NULL if nothing did. */
const char *pd_diff_regression(const struct pd_diff *diff);

/* Sets @new beside @base, which are the stacks of each side's first run, in canonical names. */
bool pd_diff_pair_stacks(struct pd_diff *diff, struct pd_stacks *base, struct pd_stacks *new);
