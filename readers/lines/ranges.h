/* Address ranges that nest, as those of units and functions do. It starts zeroed. */
#pragma once

#include "format/base/job.h"

#include <elfutils/libdw.h>

#define PD_NO_OWNER UINT32_MAX

struct pd_code_range {
	u64 start, end;
	u32 owner;
	u32 enclosing; /* the nearest earlier range that reaches this one's start, or PD_NO_OWNER */
};

struct pd_code_ranges {
	struct pd_code_range *items;
	size_t count, capacity;
};

/* Linkers leave the code that they discard at 0 or, if asked, at -1 or -2. */
static inline bool pd_is_discarded(u64 start)
{
	return !start || start >= UINT64_MAX - 1;
}

/* Passes over an empty or discarded range. False after a failure. */
bool pd_code_ranges_add_one(struct pd_code_ranges *ranges, u64 start, u64 end, u32 owner,
			    struct pd_job *job);
/* Adds the code of @die; false if it has none. Of two equal ranges, the higher @owner's wins. */
bool pd_code_ranges_add(struct pd_code_ranges *ranges, Dwarf_Die *die, u32 owner,
			struct pd_job *job);
void pd_code_ranges_seal(struct pd_code_ranges *ranges);
/* The owner of the innermost range that holds @address, or PD_NO_OWNER. */
u32 pd_code_ranges_owner(const struct pd_code_ranges *ranges, u64 address);
