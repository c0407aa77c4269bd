/* A capture's call stacks, as its collectors hand them to the writers that draw them. */
#pragma once

#include "format/model/activity.h"
#include "format/model/chains.h"

/* Of a comparison. A capture by itself counts as the new side. */
enum pd_side {
	PD_SIDE_BASE,
	PD_SIDE_NEW,
	PD_SIDES,
};

/* The stacks of each event and thread name are kept apart. */
struct pd_stack_owner {
	const struct pd_event *event;
	const struct pd_name *comm; /* or NULL */
};

/* Two events that a comparison sets side by side. */
struct pd_event_pair {
	const struct pd_event *base, *event;
};

/* They are valid while the capture is. It starts zeroed but for @by_function. */
struct pd_stacks {
	bool by_function; /* frames lose their addresses and lines, which leaves far fewer */
	const struct pd_capture *capture;
	PD_VECTOR(struct pd_frame) frames; /* in order of first appearance, callers first */
	struct pd_arena arena;		   /* for the frames' own copies of symbols and lines */

	/* From the stack collector. Each chain is an index of @owners, then those of @frames. */
	struct pd_chains counted;
	PD_VECTOR(struct pd_stack_owner) owners;

	/* From the activity collector, whose cells index @chains, and those @frames. */
	struct pd_chains chains;
	struct pd_activity activity;

	/* In a comparison: the other capture's stacks, which stay their maker's to free. */
	const struct pd_stacks *base;
	PD_VECTOR(struct pd_event_pair) pairs;
};

static inline void pd_stacks_free(struct pd_stacks *stacks)
{
	pd_free(stacks->frames.items);
	pd_arena_free(&stacks->arena);
	pd_chains_free(&stacks->counted);
	pd_free(stacks->owners.items);
	pd_chains_free(&stacks->chains);
	pd_free(stacks->activity.tracks.items);
	pd_free(stacks->activity.cells.items);
	pd_free(stacks->pairs.items);
}
