#include "analyze/diff/canonical_names.h"
#include "analyze/diff/noise.h"
#include "tests/support/unit.h"

#include <math.h>

static void quantiles_match_the_printed_tables(void **state)
{
	static const struct {
		double chance;
		unsigned freedom;
		double t;
	} known[] = {
		{ 0.05, 1, 12.706 },  { 0.01, 2, 9.925 },
		{ 0.001, 3, 12.924 }, { 0.01, 4, 4.604 },
		{ 0.001, 8, 5.041 },  { 0.05, 15, 2.131 },
		{ 0.01, 120, 2.617 }, { 0.01, PD_MAX_FREEDOM + 1, 2.576 },
	};

	for (size_t i = 0; i < PD_COUNT(known); i++)
		assert_float_equal(pd_student_quantile(known[i].chance, known[i].freedom),
				   known[i].t, 0.001);
}

static struct pd_interval of_counts(size_t tests, unsigned before, unsigned after)
{
	struct pd_series base = { 0 }, new = { 0 };

	pd_series_add(&base, before, 1);
	pd_series_add(&new, after, 1);
	return pd_ratio_interval(&(struct pd_noise){ .tests = tests }, &base, &new);
}

static void large_counts_have_the_interval_of_a_log_ratio(void **state)
{
	struct pd_interval interval = of_counts(1, 40000, 50000);
	double margin = 2.576 * sqrt(1 / 40000.0 + 1 / 50000.0);

	assert_float_equal(interval.low, (1.25 * exp(-margin)), 0.0001);
	assert_float_equal(interval.high, (1.25 * exp(margin)), 0.0001);
}

static double poisson(double mean, unsigned count)
{
	return exp(count * log(mean) - mean - lgamma(count + 1));
}

/* Adds up the chance of every pair of counts that would raise an alarm. */
static void small_counts_alarm_no_more_than_promised(void **state)
{
	const size_t tests = 20;
	const double means[] = { 0.5, 2, 5, 10, 20, 40 };
	double chances[PD_COUNT(means)] = { 0 };

	for (unsigned before = 0; before < 100; before++)
		for (unsigned after = before; after < 100; after++)
			if (of_counts(tests, before, after).low > 1)
				for (size_t i = 0; i < PD_COUNT(means); i++)
					chances[i] += poisson(means[i], before) *
						      poisson(means[i], after);
	for (size_t i = 0; i < PD_COUNT(means); i++)
		assert_true(chances[i] * (double)tests < 0.01);
	assert_true(of_counts(tests, 0, 15).low > 1);
	assert_true(isinf(of_counts(tests, 0, 15).high));
}

static void copies_of_a_function_have_one_name(void **state)
{
	static const char *const names[][2] = {
		{ "f.isra.0", "f" },
		{ "f.constprop.12.isra.3.cold", "f" },
		{ "f.part.0.lto_priv.1", "f" },
		{ "f.__uniq.2837.llvm.9A3F", "f" },
		{ "parse.12", "parse" },
		{ "app::run::h0123456789abcdef", "app::run" },
		{ "_ZN3app3run17h0123456789abcdefE.llvm.1", "_ZN3app3run" },
		{ "memcpy@@GLIBC_2.14", "memcpy" },
		{ "memcpy@plt", "memcpy@plt" },
		{ "main.init.0", "main.init.0" },
		{ "sha256", "sha256" },
		{ "app::h1", "app::h1" },
		{ ".cold", ".cold" },
		{ "", "" },
	};

	for (size_t i = 0; i < PD_COUNT(names); i++)
		assert_true(pd_span_is(pd_plain_symbol(pd_span_of(names[i][0])), names[i][1]));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(quantiles_match_the_printed_tables),
		cmocka_unit_test(large_counts_have_the_interval_of_a_log_ratio),
		cmocka_unit_test(small_counts_alarm_no_more_than_promised),
		cmocka_unit_test(copies_of_a_function_have_one_name),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
