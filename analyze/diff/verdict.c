#include "analyze/diff/verdict.h"

#include <math.h>

#define ROUNDING 1e-9

static double total_of(const struct pd_diff_row *row, size_t run)
{
	return (double)row->event->total->readings[run].cost.sum;
}

/* With --children, a function and its parts can be in one stack, and add up to too much. */
static u64 cost_of(const struct pd_diff_row *row, size_t run)
{
	return PD_MIN(row->readings[run].cost.sum, row->event->total->readings[run].cost.sum);
}

/* The most that a report which was cut may have left out of @row. */
static double cut_from(const struct pd_diff *diff, const struct pd_diff_row *row, size_t run)
{
	const struct pd_event_run *event = &row->event->runs[run];
	double rows_cut = (double)(event->rows - event->rows_kept);
	u64 kept = diff->options.report.children ? cost_of(row, run) : event->cost_kept;
	u32 parts = 1;

	if (!row->keys || (row->readings[run].parts && !row->is_unknown && !event->is_split))
		return 0;
	for (size_t i = 0; i < diff->run_count; i++)
		parts = PD_MAX(parts, row->readings[i].parts);
	if (!row->is_unknown && !diff->runs[run].has_other_keys)
		rows_cut = fmin(rows_cut, parts);
	return fmax(fmin(rows_cut * (double)event->least_kept, total_of(row, run) - (double)kept),
		    0);
}

/* A row with few samples says little about their size, so one that is typical of all joins in. */
static double step_of(struct pd_cost_sums cost, struct pd_cost_sums total)
{
	double typical = total.sum ? total.squares / (double)total.sum : 0;

	return typical > 0 ? (cost.squares + typical * typical) / ((double)cost.sum + typical) : 0;
}

/* A run without samples has none to tell their size by, so the others do. */
static double cost_step(const struct pd_diff *diff, const struct pd_diff_row *row, size_t run)
{
	for (size_t i = 0; i < diff->run_count && total_of(row, run) == 0; i++)
		run = i;
	return step_of(row->readings[run].cost, row->event->total->readings[run].cost);
}

static void add_ipc(struct pd_series *series, const struct pd_diff_row *row, size_t run)
{
	const struct pd_reading *own = &row->readings[run];
	const struct pd_reading *total = &row->event->total->readings[run];
	double cycles = (double)own->cost.sum;

	if (!own->cost.sum)
		return;
	double ipc = (double)own->instructions.sum / cycles;

	pd_series_add(series, ipc,
		      (step_of(own->instructions, total->instructions) +
		       ipc * step_of(own->cost, total->cost)) /
			      cycles);
}

/* The values that are compared. @with_cut adds all that may have been cut from them. */
static struct pd_series series_of(const struct pd_diff *diff, const struct pd_diff_row *row,
				  enum pd_side side, bool with_cut)
{
	struct pd_series series = { 0 };

	for (size_t run = 0; run < diff->run_count; run++) {
		if (pd_side_of_run(diff, run) != side)
			continue;
		double cost = (double)cost_of(row, run) + (with_cut ? cut_from(diff, row, run) : 0);
		double step = cost_step(diff, row, run), total = total_of(row, run);

		if (pd_compares_ipc(diff))
			add_ipc(&series, row, run);
		else if (diff->options.normalize && row->keys) /* a share is binomial */
			pd_series_add(&series, cost / total,
				      step / total * (1 - cost / (total + step)));
		else
			pd_series_add(&series, cost, step);
	}
	return series;
}

/* The mean cost is exact for one run, and cannot overflow for many. */
static void measure_side(const struct pd_diff *diff, struct pd_row_change *change,
			 enum pd_side side)
{
	const struct pd_diff_row *row = change->row;
	u64 runs = diff->options.runs[side], whole = 0, remainders = runs / 2;
	double shares = 0;
	bool is_cut = true;

	for (size_t run = 0; run < diff->run_count; run++) {
		if (pd_side_of_run(diff, run) != side)
			continue;
		whole += cost_of(row, run) / runs;
		remainders += cost_of(row, run) % runs;
		shares += 100 * (double)cost_of(row, run) / fmax(total_of(row, run), 1);
		is_cut &= !row->readings[run].parts && cut_from(diff, row, run) > 0;
	}
	change->shown[side] = is_cut ? PD_NO_VALUE : pd_unsigned(whole + remainders / runs);
	change->shares[side] = is_cut ? NAN : shares / (double)runs;
}

struct pd_row_change pd_measure_row(const struct pd_diff *diff, const struct pd_diff_row *row)
{
	struct pd_row_change change = { row, diff->keys.count, .low = NAN, .high = NAN };
	double *means = change.means;

	for (enum pd_side side = 0; side < PD_SIDES; side++) {
		struct pd_series series = series_of(diff, row, side, false);

		measure_side(diff, &change, side);
		if (pd_compares_ipc(diff))
			change.shown[side] = pd_ratio(series.sum, series.runs);
		means[side] = change.shown[side].kind == PD_ABSENT ? NAN : pd_series_mean(&series);
	}
	double before = means[PD_SIDE_BASE], after = means[PD_SIDE_NEW];
	double share = fmax(fmax(change.shares[PD_SIDE_BASE], change.shares[PD_SIDE_NEW]), 0);

	change.share = share;
	change.percent = before == after ? 0 : 100 * (after - before) / before;
	change.shift = fmax(fabs(after - before) * (pd_compares_ipc(diff) ? share : 1), 0);
	change.is_tested = row->keys ? share >= diff->options.min_share : !diff->options.normalize;
	return change;
}

/* Each direction is judged as if all that was cut spoke against it. */
struct direction {
	double ratio;
	struct pd_interval interval;
};

static struct direction look(const struct pd_diff *diff, struct pd_noise *noise,
			     const struct pd_diff_row *row, bool for_rise)
{
	struct pd_series base = series_of(diff, row, PD_SIDE_BASE, for_rise);
	struct pd_series new = series_of(diff, row, PD_SIDE_NEW, !for_rise);

	if (!base.runs || !new.runs)
		return (struct direction){ NAN, { NAN, NAN } };
	return (struct direction){ pd_series_mean(&new) / pd_series_mean(&base),
				   pd_ratio_interval(noise, &base, &new) };
}

/* Exactly 5% is not more than 5%, however the division rounds. */
bool pd_passes_threshold(const struct pd_diff *diff, double percent)
{
	return percent > diff->options.threshold + ROUNDING;
}

void pd_judge(const struct pd_diff *diff, struct pd_noise *noise, struct pd_row_change *change)
{
	bool has_changed =
		isnan(change->percent) || pd_passes_threshold(diff, fabs(change->percent));

	change->verdict = has_changed ? PD_NOISE : PD_SAME;
	if (!change->is_tested)
		return;
	struct direction rise = look(diff, noise, change->row, true);
	struct direction fall = look(diff, noise, change->row, false);

	/* Where the padding of small counts pushes a bound past the change, it bounds nothing. */
	change->low =
		100 * ((rise.interval.low > rise.ratio + ROUNDING ? 0 : rise.interval.low) - 1);
	change->high =
		100 *
		((fall.interval.high < fall.ratio - ROUNDING ? INFINITY : fall.interval.high) - 1);
	if (pd_passes_threshold(diff, 100 * (rise.ratio - 1)) && change->low > 0)
		change->verdict = pd_compares_ipc(diff) ? PD_IMPROVED : PD_REGRESSED;
	else if (pd_passes_threshold(diff, 100 * (1 - fall.ratio)) && change->high < 0)
		change->verdict = pd_compares_ipc(diff) ? PD_REGRESSED : PD_IMPROVED;
}
