/* From an address to its frame. Most addresses lie near earlier ones, so answers are cached. */
#pragma once

#include "convert/resolve/machine.h"

#define PD_ADDRESS_CACHE_BITS 15
#define PD_ADDRESS_BLOCK 256

/* A range inside one block, all of it in the same mapping and symbol. It fills a cache line. */
struct pd_cached_range {
	u64 version; /* see pd_maps_version() */
	u64 size;
	struct pd_frame first;
};

struct pd_address_cache {
	struct pd_machine *machine;
	bool wants_symbols;
	struct pd_cached_range *ranges;
	void *memory;
	struct pd_frame found;
};

bool pd_address_cache_init(struct pd_address_cache *addresses, struct pd_machine *machine,
			   bool wants_symbols);
void pd_address_cache_free(struct pd_address_cache *addresses);
/* Makes the first of @pair the range around @address. */
void pd_address_cache_fill(struct pd_address_cache *addresses, const struct pd_thread *thread,
			   enum pd_cpumode cpumode, u64 address, struct pd_cached_range *pair);

static inline u64 pd_maps_version(const struct pd_address_cache *addresses,
				  const struct pd_thread *thread, enum pd_cpumode cpumode)
{
	u64 version = cpumode == PD_CPUMODE_KERNEL ? addresses->machine->kernel_version
						   : thread->space->version;

	return version * PD_CPUMODE_COUNT + cpumode;
}

static inline struct pd_cached_range *pd_pair_for(const struct pd_address_cache *addresses,
						  u64 version, u64 address)
{
	u64 mixed = (address / PD_ADDRESS_BLOCK + (version << 20)) * 0x9e3779b97f4a7c15;

	return &addresses->ranges[mixed >> (64 - PD_ADDRESS_CACHE_BITS) & ~(u64)1];
}

/* Says that the user-mode @address will probably be asked for soon. */
static PD_ALWAYS_INLINE void pd_address_cache_expect(const struct pd_address_cache *addresses,
						     const struct pd_thread *thread, u64 address)
{
	const struct pd_cached_range *pair = pd_pair_for(
		addresses, pd_maps_version(addresses, thread, PD_CPUMODE_USER), address);

	__builtin_prefetch(pair);
	__builtin_prefetch(pair + 1);
}

/* The range around @address, until the next call. Which it will be is hard to guess: no branch. */
static inline const struct pd_cached_range *pd_range_at(struct pd_address_cache *addresses,
							const struct pd_thread *thread,
							enum pd_cpumode cpumode, u64 address)
{
	u64 version = pd_maps_version(addresses, thread, cpumode);
	struct pd_cached_range *pair = pd_pair_for(addresses, version, address);
	/* Two functions often share a block. */
	const struct pd_cached_range *range =
		pair + ((address - pair->first.ip >= pair->size) | (pair->version != version));

	if (address - range->first.ip < range->size && range->version == version)
		return range;
	pd_address_cache_fill(addresses, thread, cpumode, address, pair);
	return pair;
}

static inline void pd_locate_into(struct pd_address_cache *addresses,
				  const struct pd_thread *thread, enum pd_cpumode cpumode,
				  u64 address, struct pd_frame *frame)
{
	const struct pd_cached_range *range = pd_range_at(addresses, thread, cpumode, address);
	u64 further = address - range->first.ip;

	*frame = range->first;
	frame->ip = address;
	frame->offset = range->first.offset + further;
	frame->symbol_offset =
		range->first.symbol_offset + (u32)further * (range->first.symbol != NULL);
}

/* The frame lasts until the next call. */
static inline const struct pd_frame *pd_locate(struct pd_address_cache *addresses,
					       const struct pd_thread *thread,
					       enum pd_cpumode cpumode, u64 address)
{
	pd_locate_into(addresses, thread, cpumode, address, &addresses->found);
	return &addresses->found;
}

/* For an address whose mode was not recorded: tries @likely, then the other of user and kernel. */
void pd_locate_either(struct pd_address_cache *addresses, const struct pd_thread *thread,
		      enum pd_cpumode likely, u64 address, struct pd_frame *frame);
/* Likewise for an address of data. Those seldom come again, and would crowd out the code's. */
void pd_locate_data(struct pd_address_cache *addresses, const struct pd_thread *thread,
		    enum pd_cpumode likely, u64 address, struct pd_frame *frame);
