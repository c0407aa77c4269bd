/* Turns a sample's registers and stack dump into a callchain, for any machine on any host. */
#pragma once

#include "convert/resolve/address_cache.h"
#include "convert/resolve/unwind/rules.h"

/* It starts zeroed but for @addresses and @rules.dsos. */
struct pd_unwinder {
	struct pd_address_cache *addresses;
	struct pd_rules rules;
	const struct pd_arch *arch; /* the capture's, once it is known */
	PD_VECTOR(u64) chain;
};

void pd_unwinder_free(struct pd_unwinder *unwinder);
/*
 * Fills @chain with what could be found, in the form of a recorded one, which lasts until the next
 * call. As in perf, a caller's address is one byte before its return address, and so in the call.
 * A context marker precedes each address that is exact instead.
 */
enum pd_stack_end pd_unwind(struct pd_unwinder *unwinder, const struct pd_thread *thread,
			    const struct pd_raw_sample *sample, struct pd_words *chain);
