/* Distinct call stacks, each kept whole. Where they share little, a tree is ten times the size. */
#pragma once

#include "format/model/capture.h"

#define PD_NO_NODE UINT32_MAX

/* Outermost first. The owner of the chains says what the numbers mean. */
struct pd_chain {
	const u32 *frames;
	u32 depth;
};

/* In order of first appearance. It starts zeroed. */
struct pd_chains {
	struct pd_chain *items;
	size_t count, capacity;
	PD_VECTOR(struct pd_cost) costs; /* by chain, if they come from pd_chains_count() */
	struct pd_slots slots;
	struct pd_arena storage;
};

/* Finds or adds a copy of @chain, and returns its index; PD_NO_NODE after a failure. */
u32 pd_chains_number(struct pd_chains *chains, struct pd_chain chain, struct pd_job *job);
/* Finds or adds it likewise, and adds to its cost. */
bool pd_chains_count(struct pd_chains *chains, struct pd_chain chain, struct pd_cost cost,
		     struct pd_job *job);
/*
 * Their indices, for the caller to free: in order of first appearance, whether whole or as the
 * start of another, so that each comes before all that go on from it.
 */
u32 *pd_chains_order(const struct pd_chains *chains, struct pd_job *job);
void pd_chains_free(struct pd_chains *chains);
