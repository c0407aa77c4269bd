/*
 * All that a page could draw: stacks whose frames are labelled by name, with the two sides of a
 * comparison together. graph.h cuts it down to size.
 */
#pragma once

#include "format/model/stacks.h"
#include "format/model/table.h"

/* The page knows these by number. */
enum pd_label_kind {
	PD_LABEL_THREAD, /* the page makes these itself */
	PD_LABEL_PROGRAM,
	PD_LABEL_LIBRARY,
	PD_LABEL_KERNEL,
	PD_LABEL_JIT,
	PD_LABEL_UNNAMED,
	PD_LABEL_MERGED,  /* stands for calls or functions that were left out */
	PD_LABEL_ADDRESS, /* in the frame before it, which has no symbol; only tables show it */
};

struct pd_page_label {
	const struct pd_name *name, *dso; /* the latter may be empty */
	enum pd_label_kind kind;
	bool inlined;
	u32 function; /* the first label with that name and dso */
};

/* A weight is the sum of something's shares of each event, on each side. */
#define PD_WEIGHT_UNIT 0x1p-44 /* for adding weights as integers */

struct pd_labelled_stack {
	struct pd_chain chain;
	const u32 *labels; /* by frame */
	bool is_used;
	double weight;
};

struct pd_page_track {
	u32 event; /* an index of the profile's */
	enum pd_side side;
	const struct pd_name *level;
	struct pd_value keys[PD_THREAD_KEYS];
	double weight;
};

struct pd_page_event {
	struct pd_event_pair pair;
	const struct pd_event *instructions;
	struct pd_cost costs[PD_SIDES];
};

struct pd_profile {
	struct pd_job *job;
	bool is_comparison; /* it has neither threads nor times then */
	PD_VECTOR(struct pd_page_event) events;
	PD_VECTOR(struct pd_page_label) labels;
	PD_VECTOR(struct pd_labelled_stack) stacks;
	PD_VECTOR(struct pd_page_track) tracks;
	pd_cells cells;
	u64 width; /* of a slice, in nanoseconds */
	u64 first, last;

	u32 *frame_labels[PD_SIDES];
	struct pd_hash labels_by_name, functions_by_name;
};

/* @profile starts zeroed, and needs freeing also after a failure. */
bool pd_profile_gather(struct pd_profile *profile, const struct pd_document *document);
void pd_profile_free(struct pd_profile *profile);

static inline u32 pd_label_at(const struct pd_labelled_stack *stack, u32 depth)
{
	return stack->labels[stack->chain.frames[depth]];
}
