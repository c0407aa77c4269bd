/* Functions pair by name only where both sides could name them equally well. */
#include "analyze/diff/comparison.h"

#define HOT_PERCENT 1

static enum pd_naming naming_of(const struct pd_dso *dso)
{
	return dso->status != PD_SYMBOLS_LOADED ? PD_NAMES_NONE
	       : dso->has_only_exports		? PD_NAMES_EXPORTS
						: PD_NAMES_ALL;
}

bool pd_diff_note_dsos(struct pd_diff *diff, const struct pd_capture *capture)
{
	struct pd_diff_run *run = &diff->runs[diff->runs_added];

	pd_for_each(item, &capture->dsos) {
		const struct pd_dso *dso = *item;
		struct pd_run_dso noted = {
			.naming = naming_of(dso),
			.is_hot = dso->samples &&
				  100 * (double)dso->samples >=
					  HOT_PERCENT * (double)capture->totals.samples,
			/* The kernel and the vDSO, in brackets, call little but themselves. */
			.may_call = diff->options.report.children && dso->name->text[0] != '[',
		};

		if (dso->status != PD_SYMBOLS_UNNEEDED &&
		    (noted.name = pd_diff_name(diff, pd_name_span(dso->name))))
			(void)pd_push(&run->dsos, noted, diff->job);
	}
	return !pd_failed(diff->job);
}

static void refuse_dso(struct pd_diff *diff, const struct pd_name *name, enum pd_naming naming,
		       enum pd_side lacking)
{
	pd_diff_refuse(diff,
		       "%s has no symbols%s on the %s side, so its functions cannot pair with the "
		       "other's; pass --symfs DIR or --kallsyms FILE, save the baseline with "
		       "'pdconv report' where the binaries are, or compare with --sort dso",
		       name->text, naming == PD_NAMES_EXPORTS ? " but its exports" : "",
		       lacking == PD_SIDE_BASE ? "base" : "new");
}

/* @there has a bit for each way in which the other side names @dso. */
static void refuse_namesake(struct pd_diff *diff, const struct pd_run_dso *dso, enum pd_side side,
			    u64 there)
{
	enum pd_naming other = (enum pd_naming)__builtin_ctzll(there);

	refuse_dso(diff, dso->name, PD_MIN(other, dso->naming), other < dso->naming ? !side : side);
}

/* A cold system library that one side just happened to call is not taken for a renamed program. */
static bool may_be_renamed(const struct pd_run_dso *dso)
{
	return dso->is_hot || (dso->may_call && dso->naming != PD_NAMES_EXPORTS);
}

/* Dsos that are each on one side alone may be one that was renamed. */
static void check_dsos(struct pd_diff *diff, const struct pd_hash *namings)
{
	const struct pd_run_dso *best_alone[PD_SIDES] = { 0 };

	for (size_t i = 0; i < diff->run_count; i++) {
		enum pd_side side = pd_side_of_run(diff, i);

		pd_for_each(dso, &diff->runs[i].dsos) {
			const struct pd_hash_entry *there =
				pd_hash_find(namings, dso->name->id, !side);

			if (there && (dso->is_hot || dso->may_call) &&
			    !(there->number & PD_BIT(dso->naming)))
				return refuse_namesake(diff, dso, side, there->number);
			if (!there && may_be_renamed(dso) &&
			    (!best_alone[side] || dso->naming > best_alone[side]->naming))
				best_alone[side] = dso;
		}
	}
	for (enum pd_side side = 0; side < PD_SIDES; side++)
		if (best_alone[side] && best_alone[!side] &&
		    best_alone[side]->naming < best_alone[!side]->naming)
			return refuse_dso(diff, best_alone[side]->name, best_alone[side]->naming,
					  side);
}

static bool pairs_by_symbols(const struct pd_diff *diff)
{
	for (size_t i = 0; i < diff->keys.count; i++)
		if (diff->keys.items[i].field->parts & (PD_PART_SYMBOL | PD_PART_SOURCE_LINE))
			return true;
	return false;
}

bool pd_diff_vet_dsos(struct pd_diff *diff)
{
	PD_SCOPED(pd_hash_free) struct pd_hash namings = { 0 }; /* by name and side */

	if (!pairs_by_symbols(diff))
		return true;
	for (size_t i = 0; i < diff->run_count; i++) {
		pd_for_each(dso, &diff->runs[i].dsos) {
			struct pd_hash_entry *entry = pd_hash_add(
				&namings, dso->name->id, pd_side_of_run(diff, i), diff->job);

			if (!entry)
				return false;
			entry->number |= PD_BIT(dso->naming);
		}
	}
	check_dsos(diff, &namings);
	return !pd_failed(diff->job);
}
