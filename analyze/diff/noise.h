/* How far apart two sides can be by chance. pdconv-diff(1) derives the method. */
#pragma once

#include "format/base/types.h"

/* Of the intervals of all tested rows together. */
#define PD_CONFIDENCE_PERCENT 99
/* With more degrees of freedom than this, Student's t counts as normal. */
#define PD_MAX_FREEDOM 200

/* One side's measurements of one row. It starts zeroed. */
struct pd_series {
	unsigned runs;
	double sum, sum_of_steps;
	double mean_root, scatter; /* of the square roots: the mean, and the squares about it */
};

/* @step is what one more sample would add: the sampling variance over the value. */
void pd_series_add(struct pd_series *series, double value, double step);

static inline double pd_series_mean(const struct pd_series *series)
{
	return series->runs ? series->sum / series->runs : 0;
}

/* It starts zeroed but for @tests, the number of intervals that must all hold. */
struct pd_noise {
	size_t tests;
	double quantiles[PD_MAX_FREEDOM + 2]; /* by degrees of freedom; 0 until needed */
};

struct pd_interval {
	double low, high; /* @high may be infinite */
};

/* For the ratio of @new to @base, each of which has at least one run. */
struct pd_interval pd_ratio_interval(struct pd_noise *noise, const struct pd_series *base,
				     const struct pd_series *new);

/* The t that Student's distribution passes, in either direction, with that @chance. */
double pd_student_quantile(double chance, unsigned freedom);
