/* What became of one row. */
#pragma once

#include "analyze/diff/comparison.h"
#include "analyze/diff/noise.h"

enum pd_verdict {
	PD_REGRESSED,
	PD_IMPROVED,
	PD_MOVED,
	PD_NOISE,
	PD_SAME,
	PD_VERDICT_COUNT,
};

/* Each number is a mean over a side's runs, and NAN where it cannot be known. */
struct pd_row_change {
	const struct pd_diff_row *row;
	size_t key_count;
	struct pd_value shown[PD_SIDES]; /* the cost, or the IPC */
	double means[PD_SIDES];		 /* of what is compared */
	double shares[PD_SIDES];	 /* in percent */
	double share;			 /* the larger of those, or 0 */
	double shift;			 /* how far it moved, to rank rows by */
	double percent, low, high;	 /* the change, and its interval */
	bool is_tested;
	enum pd_verdict verdict;
	const struct pd_name *reason; /* if cost moved to or from it */
};

/* All but the interval and the verdict, which depend on how many rows are tested. */
struct pd_row_change pd_measure_row(const struct pd_diff *diff, const struct pd_diff_row *row);
void pd_judge(const struct pd_diff *diff, struct pd_noise *noise, struct pd_row_change *change);
bool pd_passes_threshold(const struct pd_diff *diff, double percent);
