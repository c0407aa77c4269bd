/* Compares the reports of two sets of runs, and says what got worse by more than noise. */
#pragma once

#include "analyze/diff/comparison.h"
#include "format/model/stacks.h"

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
