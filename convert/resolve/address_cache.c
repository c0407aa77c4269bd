#include "convert/resolve/address_cache.h"

#include "readers/symbols/symbol_range.h"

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

/* The kernel's map ends with its code, but its symbols go on to its data and start-up code. */
static void try_rest_of_kernel(struct pd_machine *machine, struct pd_frame *frame)
{
	if (!machine->kernel.image.dso || frame->ip < machine->kernel.image.start)
		return;
	frame->dso = machine->kernel.image.dso;
	pd_dsos_name_frame(machine->dsos, frame);
	if (!frame->symbol)
		frame->dso = NULL;
}

static void name_frame(struct pd_address_cache *addresses, const struct pd_thread *thread,
		       const struct pd_mapping *mapping, struct pd_frame *frame)
{
	frame->dso = mapping->dso;
	frame->offset = frame->ip - mapping->start + mapping->offset;
	if (!addresses->wants_symbols)
		return;
	pd_dsos_name_frame(addresses->machine->dsos, frame);
	if (!frame->symbol && frame->dso->kind >= PD_DSO_JIT)
		pd_machine_name_zero_filled(addresses->machine, thread, frame);
}

/* Modules overlap the kernel, and an old program the new one until its exec is over. */
static bool has_whole_block(const struct pd_address_cache *addresses,
			    const struct pd_thread *thread, const struct pd_mapping *mapping,
			    const struct pd_frame *frame)
{
	u64 first = frame->ip - frame->ip % PD_ADDRESS_BLOCK, last = first + PD_ADDRESS_BLOCK - 1;

	if (frame->cpumode == PD_CPUMODE_USER && !thread->space->before_exec)
		return mapping->start <= first && last < mapping->end;
	return mapping == pd_machine_mapping(addresses->machine, thread, frame->cpumode, first) &&
	       mapping == pd_machine_mapping(addresses->machine, thread, frame->cpumode, last);
}

/* Only where one mapping of a file or the kernel has the whole block. */
static struct pd_symbol_range range_of(const struct pd_address_cache *addresses,
				       const struct pd_thread *thread,
				       const struct pd_mapping *mapping,
				       const struct pd_frame *frame)
{
	u64 within = frame->ip % PD_ADDRESS_BLOCK;
	struct pd_symbol_range range = { within, PD_ADDRESS_BLOCK - within };

	if (!mapping || mapping->dso != frame->dso || mapping->dso->kind >= PD_DSO_KERNEL_CODE ||
	    !has_whole_block(addresses, thread, mapping, frame))
		return PD_ONE_BYTE;
	return addresses->wants_symbols ? pd_range_of_name(frame, range) : range;
}

void pd_address_cache_fill(struct pd_address_cache *addresses, const struct pd_thread *thread,
			   enum pd_cpumode cpumode, u64 address, struct pd_cached_range *pair)
{
	const struct pd_mapping *mapping =
		pd_machine_mapping(addresses->machine, thread, cpumode, address);
	struct pd_frame *frame = &pair->first;

	pair[1] = pair[0];
	*frame = (struct pd_frame){ .ip = address, .offset = address, .cpumode = (u8)cpumode };
	if (mapping)
		name_frame(addresses, thread, mapping, frame);
	else if (cpumode == PD_CPUMODE_KERNEL)
		try_rest_of_kernel(addresses->machine, frame);
	struct pd_symbol_range range = range_of(addresses, thread, mapping, frame);

	frame->ip -= range.before;
	frame->offset -= range.before;
	frame->symbol_offset -= frame->symbol ? (u32)range.before : 0;
	pair->size = range.before + range.onward;
	pair->version = pd_maps_version(addresses, thread, cpumode);
}

const struct pd_frame *pd_locate_either(struct pd_address_cache *addresses,
					const struct pd_thread *thread, enum pd_cpumode likely,
					u64 address)
{
	enum pd_cpumode other = likely == PD_CPUMODE_USER ? PD_CPUMODE_KERNEL : PD_CPUMODE_USER;
	const struct pd_frame *frame = pd_locate(addresses, thread, likely, address);

	if (frame->dso || (likely != PD_CPUMODE_USER && likely != PD_CPUMODE_KERNEL))
		return frame;
	frame = pd_locate(addresses, thread, other, address);
	return frame->dso ? frame : pd_locate(addresses, thread, likely, address);
}
