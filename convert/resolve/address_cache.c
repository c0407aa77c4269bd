#include "convert/resolve/address_cache.h"

#include "convert/resolve/look_up.h"

#define PAIR_SIZE (2 * sizeof(struct pd_cached_range))

bool pd_address_cache_init(struct pd_address_cache *addresses, struct pd_machine *machine,
			   bool wants_symbols)
{
	u8 *memory =
		pd_alloc(PD_BIT(PD_ADDRESS_CACHE_BITS) / 2 + 1, PAIR_SIZE, machine->capture->job);

	*addresses = (struct pd_address_cache){ machine, wants_symbols, .memory = memory };
	if (memory)
		addresses->ranges = (struct pd_cached_range *)(memory + -(uintptr_t)memory % 64);
	return memory;
}

void pd_address_cache_free(struct pd_address_cache *addresses)
{
	pd_free(addresses->memory);
}

void pd_address_cache_fill(struct pd_address_cache *addresses, const struct pd_thread *thread,
			   enum pd_cpumode cpumode, u64 address, struct pd_cached_range *pair)
{
	const struct pd_mapping *mapping =
		pd_machine_mapping(addresses->machine, thread, cpumode, address);
	struct pd_frame *frame = &pair->first;

	pair[1] = pair[0];
	*frame = (struct pd_frame){ .ip = address, .cpumode = (u8)cpumode };
	bool lasts = pd_look_up(addresses, thread, mapping, frame);
	struct pd_symbol_range range = pd_range_of_frame(addresses, thread, mapping, frame);

	frame->ip -= range.before;
	frame->offset -= range.before;
	frame->symbol_offset -= frame->symbol ? (u32)range.before : 0;
	pair->size = lasts ? range.before + range.onward : 0;
	pair->version = pd_maps_version(addresses, thread, cpumode);
}

static void locate_afresh(struct pd_address_cache *addresses, const struct pd_thread *thread,
			  enum pd_cpumode cpumode, u64 address, struct pd_frame *frame)
{
	*frame = (struct pd_frame){ .ip = address, .cpumode = (u8)cpumode };
	pd_look_up(addresses, thread,
		   pd_machine_mapping(addresses->machine, thread, cpumode, address), frame);
}

typedef void locator(struct pd_address_cache *addresses, const struct pd_thread *thread,
		     enum pd_cpumode cpumode, u64 address, struct pd_frame *frame);

static inline void try_both_modes(locator *locate, struct pd_address_cache *addresses,
				  const struct pd_thread *thread, enum pd_cpumode likely,
				  u64 address, struct pd_frame *frame)
{
	struct pd_frame other;

	locate(addresses, thread, likely, address, frame);
	if (frame->dso || (likely != PD_CPUMODE_USER && likely != PD_CPUMODE_KERNEL))
		return;
	locate(addresses, thread, likely == PD_CPUMODE_USER ? PD_CPUMODE_KERNEL : PD_CPUMODE_USER,
	       address, &other);
	if (other.dso)
		*frame = other;
}

void pd_locate_either(struct pd_address_cache *addresses, const struct pd_thread *thread,
		      enum pd_cpumode likely, u64 address, struct pd_frame *frame)
{
	try_both_modes(pd_locate_into, addresses, thread, likely, address, frame);
}

void pd_locate_data(struct pd_address_cache *addresses, const struct pd_thread *thread,
		    enum pd_cpumode likely, u64 address, struct pd_frame *frame)
{
	try_both_modes(locate_afresh, addresses, thread, likely, address, frame);
}
