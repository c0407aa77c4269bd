/* From an address to its frame. Most addresses recur, so the answers are cached. */
#pragma once

#include "analyze/process/machine.h"

#define PD_LOCATOR_CACHE_BITS 14

struct pd_cached_frame {
	u64 version; /* of the maps that it was found in */
	struct pd_frame frame;
};

struct pd_locator {
	struct pd_machine *machine;
	bool wants_symbols;
	struct pd_cached_frame *cache;
};

bool pd_locator_init(struct pd_locator *locator, struct pd_machine *machine, bool wants_symbols);
void pd_locator_free(struct pd_locator *locator);
struct pd_frame pd_locate_afresh(struct pd_locator *locator, const struct pd_thread *thread,
				 enum pd_cpumode cpumode, u64 address);

/* The frame lasts until the next call. */
static inline const struct pd_frame *pd_locate(struct pd_locator *locator,
					       const struct pd_thread *thread,
					       enum pd_cpumode cpumode, u64 address)
{
	u64 version = cpumode == PD_CPUMODE_KERNEL ? locator->machine->kernel_version
						   : thread->space->version;
	u64 mixed = (address + (version << 20)) * 0x9e3779b97f4a7c15;
	struct pd_cached_frame *cached = &locator->cache[mixed >> (64 - PD_LOCATOR_CACHE_BITS)];

	if (cached->frame.ip != address || cached->version != version ||
	    cached->frame.cpumode != cpumode)
		*cached = (struct pd_cached_frame){ version, pd_locate_afresh(locator, thread,
									      cpumode, address) };
	return &cached->frame;
}

/* For an address whose mode was not recorded: tries @likely, then the other of user and kernel. */
const struct pd_frame *pd_locate_either(struct pd_locator *locator, const struct pd_thread *thread,
					enum pd_cpumode likely, u64 address);
