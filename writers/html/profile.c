#include "writers/html/profile.h"

#include "format/base/index.h"
#include "writers/frame_label.h"

#include <inttypes.h>

#define MAX_SLICES 200
#define MIN_SLICES 30
#define SAMPLES_PER_SLICE 12 /* on average; with fewer, a chart shows only chance */

static enum pd_label_kind kind_of(const struct pd_frame *frame)
{
	if (frame->ip == PD_OWN_ADDRESS)
		return PD_LABEL_ADDRESS;
	if (frame->cpumode == PD_CPUMODE_KERNEL || frame->cpumode == PD_CPUMODE_GUEST_KERNEL)
		return PD_LABEL_KERNEL;
	if (!frame->symbol || !frame->dso)
		return PD_LABEL_UNNAMED;
	if (frame->dso->kind == PD_DSO_JIT)
		return PD_LABEL_JIT;
	return pd_dso_is_library(frame->dso) ? PD_LABEL_LIBRARY : PD_LABEL_PROGRAM;
}

static bool label_frame(struct pd_profile *profile, const struct pd_frame *frame, u32 *index)
{
	struct pd_job *job = profile->job;
	struct pd_page_label label = {
		.name = frame->ip == PD_OWN_ADDRESS
				? pd_intern_format(job, "0x%" PRIx64, frame->offset)
				: pd_frame_label(frame, job),
		.dso = frame->dso ? frame->dso->name : pd_intern_text(job, "[unknown]"),
		.kind = kind_of(frame),
		.inlined = frame->inlined,
	};

	if (!label.name || !label.dso)
		return false;
	/* A rebuilt program may have another file name. */
	u64 object = profile->is_comparison ? label.kind == PD_LABEL_KERNEL : label.dso->id;
	u64 place = object << 1 | (label.kind == PD_LABEL_ADDRESS);
	u64 variant = (profile->is_comparison ? 0 : label.kind << 1) | label.inlined;
	struct pd_hash_entry *function =
		pd_hash_add(&profile->functions_by_name, label.name->id, place, job);

	if (!function)
		return false;
	if (!function->number)
		function->number = profile->labels.count + 1;
	label.function = (u32)function->number - 1;
	const struct pd_page_label *known = pd_find_or_push(
		&profile->labels, &profile->labels_by_name, label.function, variant, label, job);

	if (known)
		*index = (u32)(known - profile->labels.items);
	return known;
}

static bool add_stacks(struct pd_profile *profile, const struct pd_stacks *stacks,
		       enum pd_side side)
{
	u32 *labels = pd_alloc(stacks->frames.count, sizeof(u32), profile->job);

	profile->frame_labels[side] = labels;
	for (size_t i = 0; labels && i < stacks->frames.count; i++)
		if (!label_frame(profile, &stacks->frames.items[i], &labels[i]))
			return false;
	pd_for_each(chain, &stacks->chains) {
		struct pd_labelled_stack stack = { .chain = *chain, .labels = labels };

		if (!pd_push(&profile->stacks, stack, profile->job))
			return false;
	}
	return labels;
}

/* For each of a side's events, its place among the profile's plus one. The caller frees it. */
static u32 *place_events(struct pd_profile *profile, const struct pd_capture *capture,
			 enum pd_side side)
{
	u32 *places = pd_alloc(capture->header.events.count, sizeof(u32), profile->job);

	for (u32 i = 0; places && i < profile->events.count; i++) {
		struct pd_event_pair pair = profile->events.items[i].pair;

		places[(side == PD_SIDE_BASE ? pair.base : pair.event)->index] = i + 1;
	}
	return places;
}

/* Sets @indices to those of the tracks that it adds, and to PD_NO_NODE for the others. */
static bool add_tracks(struct pd_profile *profile, const struct pd_stacks *stacks,
		       enum pd_side side, bool with_levels, u32 *indices)
{
	PD_AUTO_FREE u32 *places = place_events(profile, stacks->capture, side);

	for (size_t i = 0; places && i < stacks->activity.tracks.count; i++) {
		const struct pd_activity_track *track = &stacks->activity.tracks.items[i];
		u32 place = places[track->event->index];
		struct pd_page_track added = { place - 1, side, .level = track->level };

		indices[i] = PD_NO_NODE;
		if (!place || (track->level && !with_levels))
			continue;
		if (!profile->is_comparison) {
			memcpy(added.keys, track->keys, sizeof(added.keys));
			profile->events.items[added.event].instructions = track->instructions;
		}
		indices[i] = (u32)profile->tracks.count;
		if (!pd_push(&profile->tracks, added, profile->job))
			return false;
	}
	return places;
}

static bool add_side(struct pd_profile *profile, const struct pd_stacks *stacks, enum pd_side side,
		     bool with_levels)
{
	const struct pd_activity *activity = &stacks->activity;
	PD_AUTO_FREE u32 *tracks = pd_alloc(activity->tracks.count, sizeof(u32), profile->job);
	u32 first_stack = (u32)profile->stacks.count;

	if (!tracks || !add_stacks(profile, stacks, side) ||
	    !add_tracks(profile, stacks, side, with_levels, tracks) ||
	    !pd_reserve(&profile->cells, profile->cells.count + activity->cells.count,
			profile->job))
		return false;
	pd_for_each(cell, &activity->cells) {
		if (tracks[cell->track] == PD_NO_NODE)
			continue;
		const struct pd_page_track *track = &profile->tracks.items[tracks[cell->track]];

		if (!track->level)
			pd_cost_add(&profile->events.items[track->event].costs[side], cell->cost);
		profile->cells.items[profile->cells.count++] =
			(struct pd_cell){ .track = tracks[cell->track],
					  .stack = first_stack + cell->stack,
					  .time = profile->is_comparison ? PD_NO_TIME : cell->time,
					  .cost = cell->cost };
	}
	return true;
}

static bool choose_events(struct pd_profile *profile, const struct pd_stacks *stacks)
{
	pd_for_each(pair, &stacks->pairs)
		(void)pd_push(&profile->events, (struct pd_page_event){ .pair = *pair },
			      profile->job);
	if (!profile->is_comparison && stacks->activity.cells.count)
		pd_for_each(event, &stacks->capture->header.events)
			if (pd_event_cost(stacks->capture, *event).samples)
				(void)pd_push(&profile->events,
					      (struct pd_page_event){ .pair.event = *event },
					      profile->job);
	return !pd_failed(profile->job);
}

static void weigh(struct pd_profile *profile)
{
	pd_for_each(cell, &profile->cells) {
		struct pd_page_track *track = &profile->tracks.items[cell->track];
		struct pd_labelled_stack *stack = &profile->stacks.items[cell->stack];
		struct pd_cost whole = profile->events.items[track->event].costs[track->side];
		double share = whole.period ? (double)cell->cost.period / (double)whole.period
					    : (double)cell->cost.samples / (double)whole.samples;

		stack->is_used = true;
		stack->weight += track->level ? 0 : share;
		track->weight += track->level ? 0 : share;
	}
}

static void choose_slices(struct pd_profile *profile, const struct pd_activity *activity)
{
	static const u8 factors[] = { 1, 2, 5, 10, 20, 50 };
	u64 samples = 0;
	size_t i = 0;

	profile->first = PD_NO_TIME;
	profile->width = 1;
	if (profile->is_comparison || activity->first == PD_NO_TIME)
		return;
	pd_for_each(event, &profile->events)
		samples = PD_MAX(samples, event->costs[PD_SIDE_NEW].samples);
	u64 wanted = PD_MIN(MAX_SLICES, PD_MAX(samples / SAMPLES_PER_SLICE, MIN_SLICES));

	while (i + 1 < PD_COUNT(factors) &&
	       (activity->last - activity->first) / activity->width / factors[i] >= wanted)
		i++;
	profile->width = activity->width * factors[i];
	profile->first = activity->first;
	profile->last = activity->last;
}

bool pd_profile_gather(struct pd_profile *profile, const struct pd_document *document)
{
	const struct pd_stacks *stacks = document->stacks;
	const struct pd_table *levels = pd_document_table(document, "levels");

	profile->job = document->job;
	profile->is_comparison = stacks->base;
	if (!choose_events(profile, stacks) ||
	    !add_side(profile, stacks, PD_SIDE_NEW, levels && !levels->hidden) ||
	    (stacks->base && !add_side(profile, stacks->base, PD_SIDE_BASE, false)))
		return false;
	weigh(profile);
	choose_slices(profile, &stacks->activity);
	return true;
}

void pd_profile_free(struct pd_profile *profile)
{
	pd_free(profile->events.items);
	pd_free(profile->labels.items);
	pd_free(profile->stacks.items);
	pd_free(profile->tracks.items);
	pd_free(profile->cells.items);
	pd_free(profile->frame_labels[PD_SIDE_NEW]);
	pd_free(profile->frame_labels[PD_SIDE_BASE]);
	pd_hash_free(&profile->labels_by_name);
	pd_hash_free(&profile->functions_by_name);
}
