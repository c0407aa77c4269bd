/* Finds the dso and symbol of an address that is not in the cache. @mapping may be NULL. */
#pragma once

#include "convert/resolve/address_cache.h"
#include "readers/symbols/symbol_range.h"

/* Fills in @frame from its address and mode. Returns whether that holds for later samples too. */
bool pd_look_up(struct pd_address_cache *addresses, const struct pd_thread *thread,
		const struct pd_mapping *mapping, struct pd_frame *frame);
/* How far that answer holds: more than a byte only if a file or the kernel has the whole block. */
struct pd_symbol_range pd_range_of_frame(const struct pd_address_cache *addresses,
					 const struct pd_thread *thread,
					 const struct pd_mapping *mapping,
					 const struct pd_frame *frame);
