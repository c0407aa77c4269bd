/*
 * It all works on square roots, because the root of a count has the same variance, 1/4, however
 * large the count is. So one formula serves a row that is new and one that has millions.
 */
#include "analyze/diff/noise.h"

#include <math.h>

void pd_series_add(struct pd_series *series, double value, double step)
{
	double root = sqrt(value), distance = root - series->mean_root;

	series->runs++;
	series->sum += value;
	series->sum_of_steps += step;
	series->mean_root += distance / series->runs;
	series->scatter += distance * (root - series->mean_root);
}

/* By the finite series that the distribution has for whole degrees of freedom. */
static double chance_beyond(double t, unsigned freedom)
{
	if (freedom > PD_MAX_FREEDOM)
		return erfc(t / M_SQRT2);
	double angle = atan(t / sqrt(freedom)), cosine = cos(angle);
	double term = freedom % 2 ? cosine : 1, sum = 0;

	for (unsigned power = freedom % 2; power + 2 <= freedom; power += 2) {
		sum += term;
		term *= cosine * cosine * (power + 1) / (power + 2);
	}
	return 1 - (freedom % 2 ? M_2_PI * (angle + sin(angle) * sum) : sin(angle) * sum);
}

double pd_student_quantile(double chance, unsigned freedom)
{
	double low = 0, high = 1 / chance;

	while (high - low > 1e-10 * high) {
		double middle = (low + high) / 2;

		*(chance_beyond(middle, freedom) > chance ? &low : &high) = middle;
	}
	return high;
}

static double quantile(struct pd_noise *noise, double freedom)
{
	unsigned whole = (unsigned)fmin(fmax(freedom, 1), PD_MAX_FREEDOM + 1);
	double chance = (100 - PD_CONFIDENCE_PERCENT) / 100.0 / (double)noise->tests;

	if (noise->quantiles[whole] == 0)
		noise->quantiles[whole] = pd_student_quantile(chance, whole);
	return noise->quantiles[whole];
}

static double step_of(const struct pd_series *series)
{
	return series->sum_of_steps / series->runs;
}

/* The variance between runs that sampling does not explain, relative to the value. */
static double pooled_spread(const struct pd_series *base, const struct pd_series *new)
{
	double base_freedom = base->runs - 1, new_freedom = new->runs - 1;
	double explained = (base_freedom * step_of(base) + new_freedom * step_of(new)) / 4;
	double size = base_freedom * pd_series_mean(base) + new_freedom * pd_series_mean(new);

	return size > 0 ? fmax(base->scatter + new->scatter - explained, 0) / size : 0;
}

/* The root of a side's mean, its variance, and the part of that which is only estimated. */
struct root {
	double value, variance, estimated;
};

static struct root root_of(const struct pd_series *series, double padding, double spread)
{
	double estimated = spread * pd_series_mean(series) / series->runs;

	return (struct root){ sqrt(pd_series_mean(series) + padding),
			      step_of(series) / 4 / series->runs + estimated, estimated };
}

/* Fieller's: the least r at which @above - r * @below is within @t standard deviations of 0. */
static double least_ratio(struct root above, struct root below, double t)
{
	double product = above.value * below.value;
	double above_margin = above.value * above.value - t * t * above.variance;
	double below_margin = below.value * below.value - t * t * below.variance;

	if (above_margin <= 0)
		return 0;
	double divisor = product + sqrt(fmax(product * product - above_margin * below_margin, 0));

	return divisor > 0 ? above_margin / divisor : INFINITY;
}

struct pd_interval pd_ratio_interval(struct pd_noise *noise, const struct pd_series *base,
				     const struct pd_series *new)
{
	/* One more sample on each side keeps the smallest counts as cautious as an exact test. */
	double padding = fmax(step_of(base) / base->runs, step_of(new) / new->runs);
	double spread = pooled_spread(base, new);
	struct root before = root_of(base, padding, spread), after = root_of(new, padding, spread);
	double estimated = before.estimated + after.estimated;
	/* Satterthwaite's: the sampling variance is known, and so costs no freedom. */
	double freedom = estimated > 0 ? pow((before.variance + after.variance) / estimated, 2) *
						 (base->runs + new->runs - 2)
				       : INFINITY;
	double t = quantile(noise, freedom);
	double low = least_ratio(after, before, t), inverse = least_ratio(before, after, t);

	return (struct pd_interval){ low * low, inverse > 0 ? 1 / (inverse * inverse) : INFINITY };
}
