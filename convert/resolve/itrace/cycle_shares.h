/*
 * A cycle count covers all blocks since the one before, which may be of several functions: PT has
 * one for up to six branches. Each function's share follows the rate that it has shown so far in
 * the counts that were all its own.
 */
#pragma once

#include "convert/resolve/address_cache.h"
#include "convert/resolve/itrace/step.h"

/* It starts zeroed. */
struct pd_cycle_rates {
	struct pd_hash by_symbol;
	const struct pd_symbol *last_symbol;
	struct pd_cycle_rate *last;
};

/* Spreads the cycles of the block @first over the steps that its count covers. */
void pd_share_cycles(struct pd_cycle_rates *rates, struct pd_address_cache *addresses,
		     const struct pd_thread *thread, struct pd_step *first);
