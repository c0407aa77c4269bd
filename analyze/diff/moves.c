/*
 * Rows that rose draw on rows that fell, and those that are linked in this way form a group. A
 * group is then judged as one row. pdconv-diff(1) has the rules.
 */
#include "analyze/diff/moves.h"

#include <math.h>

/* Of the rows that rose and of those that fell, the largest. Matching takes their product. */
#define MOST_CANDIDATES 512
/* A function is new, or has vanished, if one side has at most this much of the other's cost. */
#define NEXT_TO_NOTHING 0.01
/* With less of its rise left to explain, a row looks no further: the rest is its own. */
#define OWN_PART (1.0 / 3)
/* Of a vanished function's cost, how much must reappear for inlining to be assumed. */
#define LEAST_REAPPEARING (1.0 / 3)

struct candidate {
	struct pd_row_change *change;
	const struct pd_name *symbol;
	double left;		 /* of its shift, with no counterpart yet */
	bool is_whole;		 /* it is new, or has vanished */
	bool gave_to_new;	 /* so it was renamed or split, and not inlined */
	struct candidate *group; /* leads towards the one that stands for its group */
	struct candidate *chief_partner;
	size_t partners;
};

struct candidates {
	struct candidate *items;
	size_t count, capacity;
};

struct matcher {
	struct pd_diff *diff;
	struct pd_noise *noise;
	struct candidates risen, fallen;
	double rise_of_old_rows; /* of those that regressed and are not new */
};

static int compare_candidates(const void *first_address, const void *second_address)
{
	const struct pd_row_change *first = ((const struct candidate *)first_address)->change;
	const struct pd_row_change *second = ((const struct candidate *)second_address)->change;

	if (first->shift != second->shift)
		return PD_COMPARE(second->shift, first->shift);
	return pd_compare_keys(first->row->keys, second->row->keys, first->key_count);
}

/* A row of any size can take part, if its change would be beyond noise were it the only one. */
static void consider(struct matcher *matcher, struct pd_noise *alone, struct pd_row_change *change,
		     int key)
{
	double base = change->means[PD_SIDE_BASE], new = change->means[PD_SIDE_NEW];
	struct pd_value symbol = change->row->keys[key];
	struct candidate candidate = { .change = change,
				       .symbol = symbol.name,
				       .left = change->shift,
				       .is_whole = fmin(base, new) <=
						   NEXT_TO_NOTHING * fmax(base, new) };
	struct pd_row_change tested = *change;

	if (symbol.kind != PD_NAME || change->row->is_unknown || !(change->shift > 0))
		return;
	tested.is_tested = true;
	pd_judge(matcher->diff, alone, &tested);
	if (tested.high < 0)
		(void)pd_push(&matcher->fallen, candidate, matcher->diff->job);
	else if (change->verdict == PD_REGRESSED || (candidate.is_whole && tested.low > 0))
		(void)pd_push(&matcher->risen, candidate, matcher->diff->job);
	if (change->verdict == PD_REGRESSED && !candidate.is_whole)
		matcher->rise_of_old_rows += change->shift;
}

static void keep_largest(struct candidates *candidates)
{
	if (candidates->count)
		qsort(candidates->items, candidates->count, sizeof(struct candidate),
		      compare_candidates);
	candidates->count = PD_MIN(candidates->count, MOST_CANDIDATES);
	pd_for_each(candidate, candidates)
		candidate->group = candidate;
}

/* Code moves within a thread, a CPU or whatever else the other keys stand for. */
static bool differ_only_in_code(const struct pd_diff *diff, const struct candidate *first,
				const struct candidate *second)
{
	for (size_t i = 0; i < diff->keys.count; i++)
		if (diff->keys.items[i].field->source != PD_OF_FRAME &&
		    pd_compare_keys(first->change->row->keys + i, second->change->row->keys + i, 1))
			return false;
	return true;
}

/* Whether a function that vanished may have been inlined into one not seen to call it. */
static bool may_be_inlined(const struct matcher *matcher, const struct candidate *from,
			   const struct candidate *to)
{
	if (!from->is_whole || from->gave_to_new)
		return false;
	/* A leaf without a frame pointer hides its caller, and seems to be called by that one's. */
	if (pd_has_callers(matcher->diff, from->symbol) &&
	    pd_has_callers(matcher->diff, to->symbol) &&
	    !pd_share_a_caller(matcher->diff, from->symbol, to->symbol))
		return false;
	return matcher->rise_of_old_rows >= LEAST_REAPPEARING * from->change->shift ||
	       to->change->percent >= 100;
}

static bool may_move(const struct matcher *matcher, const struct candidate *from,
		     const struct candidate *to)
{
	if (from->left <= 0 || !differ_only_in_code(matcher->diff, from, to))
		return false;
	/* A callee's cost is already in its caller's row, so only a rename moves any. */
	if (matcher->diff->options.report.children)
		return from->is_whole && to->is_whole;
	return to->is_whole || pd_is_caller(matcher->diff, to->symbol, from->symbol) ||
	       may_be_inlined(matcher, from, to);
}

/* A vanished function before a shrunken one, and then the nearest in size. May be NULL. */
static struct candidate *best_source(struct matcher *matcher, const struct candidate *to,
				     bool only_unclaimed)
{
	struct candidate *best = NULL;

	pd_for_each(from, &matcher->fallen) {
		if ((only_unclaimed && (from->partners || !from->is_whole)) ||
		    !may_move(matcher, from, to))
			continue;
		if (!best || from->is_whole > best->is_whole ||
		    (from->is_whole == best->is_whole &&
		     fabs(from->left - to->left) < fabs(best->left - to->left)))
			best = from;
	}
	return best;
}

static struct candidate *group_of(struct candidate *candidate)
{
	while (candidate->group != candidate)
		candidate = candidate->group = candidate->group->group;
	return candidate;
}

static void pair_with(struct candidate *candidate, struct candidate *partner, double cost)
{
	candidate->left -= cost;
	if (!candidate->partners++)
		candidate->chief_partner = partner;
}

/* Takes cost from rows that fell, until no more than @part of the rise of @to is unexplained. */
static void draw(struct matcher *matcher, struct candidate *to, double part, bool only_unclaimed)
{
	for (struct candidate *from; to->left > part * to->change->shift &&
				     (from = best_source(matcher, to, only_unclaimed));) {
		double cost = fmin(from->left, to->left);

		pair_with(from, to, cost);
		pair_with(to, from, cost);
		from->gave_to_new |= to->is_whole;
		group_of(from)->group = group_of(to);
	}
}

/* New functions choose first. Last, what is left of any rise takes up unclaimed vanished ones. */
static void match(struct matcher *matcher)
{
	pd_for_each(to, &matcher->risen)
		if (to->is_whole)
			draw(matcher, to, OWN_PART, false);
	pd_for_each(to, &matcher->risen)
		if (!to->is_whole)
			draw(matcher, to, OWN_PART, false);
	pd_for_each(to, &matcher->risen)
		draw(matcher, to, 0, true);
}

static void add_readings(const struct pd_diff *diff, struct pd_diff_row *sum,
			 const struct pd_diff_row *row)
{
	for (size_t run = 0; run < diff->run_count; run++) {
		pd_add_capped(&sum->readings[run].cost.sum, row->readings[run].cost.sum);
		sum->readings[run].cost.squares += row->readings[run].cost.squares;
		sum->readings[run].parts += row->readings[run].parts;
	}
}

static void explain(struct matcher *matcher, struct candidate *candidate, const char *direction,
		    double percent)
{
	char more[32] = "";

	if (candidate->partners > 1)
		snprintf(more, sizeof(more), " and %zu more", candidate->partners - 1);
	candidate->change->reason = pd_intern_format(
		matcher->diff->job, "%s %s%s (%+.0f%%)", direction,
		candidate->chief_partner->symbol->text, more, round(percent) + 0.0);
}

/* The threshold is relative to what the rows that rose would cost after a pure move. */
static void judge_group(struct matcher *matcher, struct candidate *group)
{
	struct pd_diff *diff = matcher->diff;
	struct pd_diff_row *sum = pd_diff_new_row(diff, group->change->row->event);
	double expected = 0, found = 0;

	if (!sum)
		return;
	sum->keys = group->change->row->keys;
	pd_for_each(from, &matcher->fallen) {
		if (group_of(from) != group)
			continue;
		add_readings(diff, sum, from->change->row);
		expected += from->change->shift;
	}
	pd_for_each(to, &matcher->risen) {
		if (group_of(to) != group)
			continue;
		add_readings(diff, sum, to->change->row);
		expected += to->change->means[PD_SIDE_BASE];
		found += to->change->means[PD_SIDE_NEW];
	}
	struct pd_row_change together = pd_measure_row(diff, sum);
	double percent = 100 * (found / expected - 1);

	together.is_tested = true;
	pd_judge(diff, matcher->noise, &together);
	pd_for_each(to, &matcher->risen) {
		if (group_of(to) != group)
			continue;
		if (!pd_passes_threshold(diff, percent) || !(together.low > 0))
			to->change->verdict = PD_MOVED;
		explain(matcher, to, "from", percent);
	}
	pd_for_each(from, &matcher->fallen) {
		if (group_of(from) != group)
			continue;
		if (from->is_whole || from->change->verdict != PD_IMPROVED ||
		    from->left <= from->change->shift / 2)
			from->change->verdict = PD_MOVED;
		explain(matcher, from, "to", percent);
	}
}

bool pd_find_moves(struct pd_diff *diff, struct pd_noise *noise, struct pd_row_change *changes,
		   size_t count)
{
	struct matcher matcher = { .diff = diff, .noise = noise };
	struct pd_noise alone = { .tests = 1 };
	int key = pd_keys_find(&diff->keys, "symbol");

	if (key < 0 || pd_compares_ipc(diff))
		return true;
	for (size_t i = 0; i < count; i++)
		consider(&matcher, &alone, &changes[i], key);
	keep_largest(&matcher.risen);
	keep_largest(&matcher.fallen);
	match(&matcher);
	pd_for_each(to, &matcher.risen)
		if (to->partners && group_of(to) == to)
			judge_group(&matcher, to);
	pd_free(matcher.risen.items);
	pd_free(matcher.fallen.items);
	return !pd_failed(diff->job);
}
