/* From an address to its frame. Most addresses lie near earlier ones, so answers are cached. */
#pragma once

#include "analyze/process/machine.h"

#define PD_LOCATOR_CACHE_BITS 13
#define PD_LOCATOR_BLOCK 256

/* A stretch inside one block, all of it in the same mapping and symbol. It fills a cache line. */
struct pd_cached_stretch {
	u64 version; /* see pd_maps_version() */
	u64 size;
	struct pd_frame first;
};

struct pd_locator {
	struct pd_machine *machine;
	bool wants_symbols;
	struct pd_cached_stretch *cache;
	void *cache_memory;
	struct pd_frame found;
};

bool pd_locator_init(struct pd_locator *locator, struct pd_machine *machine, bool wants_symbols);
void pd_locator_free(struct pd_locator *locator);
/* Makes the first of @pair the stretch around @address. */
void pd_locator_fill(struct pd_locator *locator, const struct pd_thread *thread,
		     enum pd_cpumode cpumode, u64 address, struct pd_cached_stretch *pair);

static inline u64 pd_maps_version(const struct pd_locator *locator, const struct pd_thread *thread,
				  enum pd_cpumode cpumode)
{
	u64 version = cpumode == PD_CPUMODE_KERNEL ? locator->machine->kernel_version
						   : thread->space->version;

	return version * PD_CPUMODE_COUNT + cpumode;
}

static inline struct pd_cached_stretch *pd_pair_for(const struct pd_locator *locator, u64 version,
						    u64 address)
{
	u64 mixed = (address / PD_LOCATOR_BLOCK + (version << 20)) * 0x9e3779b97f4a7c15;

	return &locator->cache[mixed >> (64 - PD_LOCATOR_CACHE_BITS) & ~(u64)1];
}

/* Says that the user-mode @address will probably be asked for soon. */
static PD_ALWAYS_INLINE void pd_locator_expect(const struct pd_locator *locator,
					       const struct pd_thread *thread, u64 address)
{
	const struct pd_cached_stretch *pair =
		pd_pair_for(locator, pd_maps_version(locator, thread, PD_CPUMODE_USER), address);

	__builtin_prefetch(pair);
	__builtin_prefetch(pair + 1);
}

/* Which stretch and which kind of frame it will be is hard to guess, so neither takes a branch. */
static inline void pd_locate_into(struct pd_locator *locator, const struct pd_thread *thread,
				  enum pd_cpumode cpumode, u64 address, struct pd_frame *frame)
{
	u64 version = pd_maps_version(locator, thread, cpumode);
	struct pd_cached_stretch *pair = pd_pair_for(locator, version, address);
	/* Two functions often share a block. */
	const struct pd_cached_stretch *stretch =
		pair + ((address - pair->first.ip >= pair->size) | (pair->version != version));

	if (address - stretch->first.ip >= stretch->size || stretch->version != version) {
		pd_locator_fill(locator, thread, cpumode, address, pair);
		stretch = pair;
	}
	u64 further = address - stretch->first.ip;

	*frame = stretch->first;
	frame->ip = address;
	frame->offset = stretch->first.offset + further;
	frame->symbol_offset =
		stretch->first.symbol_offset + (u32)further * (stretch->first.symbol != NULL);
}

/* The frame lasts until the next call. */
static inline const struct pd_frame *pd_locate(struct pd_locator *locator,
					       const struct pd_thread *thread,
					       enum pd_cpumode cpumode, u64 address)
{
	pd_locate_into(locator, thread, cpumode, address, &locator->found);
	return &locator->found;
}

/* For an address whose mode was not recorded: tries @likely, then the other of user and kernel. */
const struct pd_frame *pd_locate_either(struct pd_locator *locator, const struct pd_thread *thread,
					enum pd_cpumode likely, u64 address);
