#include "analyze/samples/locator.h"

#include "analyze/symbols/reach.h"

#define PAIR_SIZE (2 * sizeof(struct pd_cached_stretch))

bool pd_locator_init(struct pd_locator *locator, struct pd_machine *machine, bool wants_symbols)
{
	u8 *memory =
		pd_alloc(PD_BIT(PD_LOCATOR_CACHE_BITS) / 2 + 1, PAIR_SIZE, machine->capture->error);

	*locator = (struct pd_locator){ machine, wants_symbols, .cache_memory = memory };
	if (memory)
		locator->cache = (struct pd_cached_stretch *)(memory + -(uintptr_t)memory % 64);
	return memory;
}

void pd_locator_free(struct pd_locator *locator)
{
	free(locator->cache_memory);
}

/* The kernel's map ends with its code, but its symbols go on to its data and start-up code. */
static void try_rest_of_kernel(struct pd_machine *machine, struct pd_frame *frame)
{
	if (!machine->kernel.image.object || frame->ip < machine->kernel.image.start)
		return;
	frame->object = machine->kernel.image.object;
	pd_catalog_name_frame(machine->catalog, frame);
	if (!frame->symbol)
		frame->object = NULL;
}

struct pd_frame pd_locate_afresh(struct pd_locator *locator, const struct pd_thread *thread,
				 enum pd_cpumode cpumode, u64 address)
{
	const struct pd_mapping *mapping =
		pd_machine_mapping(locator->machine, thread, cpumode, address);
	struct pd_frame frame = { .ip = address, .offset = address, .cpumode = (u8)cpumode };

	if (mapping) {
		frame.object = mapping->object;
		frame.offset = address - mapping->start + mapping->offset;
		if (locator->wants_symbols)
			pd_catalog_name_frame(locator->machine->catalog, &frame);
		if (locator->wants_symbols && !frame.symbol && frame.object->kind >= PD_OBJECT_JIT)
			pd_machine_name_zero_filled(locator->machine, thread, &frame);
	} else if (cpumode == PD_CPUMODE_KERNEL) {
		try_rest_of_kernel(locator->machine, &frame);
	}
	return frame;
}

/* Only where one mapping of a file or the kernel has the whole block. */
static struct pd_reach reach_of(const struct pd_locator *locator, const struct pd_thread *thread,
				const struct pd_frame *frame)
{
	const struct pd_mapping *mapping =
		pd_machine_mapping(locator->machine, thread, frame->cpumode, frame->ip);
	u64 block = frame->ip - frame->ip % PD_LOCATOR_BLOCK;

	if (!mapping || !frame->object || mapping->object != frame->object ||
	    mapping->object->kind >= PD_OBJECT_KERNEL_CODE ||
	    mapping != pd_machine_mapping(locator->machine, thread, frame->cpumode, block) ||
	    mapping != pd_machine_mapping(locator->machine, thread, frame->cpumode,
					  block + PD_LOCATOR_BLOCK - 1))
		return (struct pd_reach){ 0, 1 };
	struct pd_reach reach = locator->wants_symbols
					? pd_reach_of_name(frame)
					: (struct pd_reach){ UINT64_MAX, UINT64_MAX };

	return (struct pd_reach){ PD_MIN(reach.before, frame->ip - block),
				  PD_MIN(reach.onward, block + PD_LOCATOR_BLOCK - frame->ip) };
}

void pd_locator_fill(struct pd_locator *locator, const struct pd_thread *thread,
		     enum pd_cpumode cpumode, u64 address, struct pd_cached_stretch *stretch)
{
	struct pd_frame frame = pd_locate_afresh(locator, thread, cpumode, address);
	struct pd_reach reach = reach_of(locator, thread, &frame);

	frame.ip -= reach.before;
	frame.offset -= reach.before;
	frame.symbol_offset -= frame.symbol ? (u32)reach.before : 0;
	stretch->first = frame;
	stretch->size = reach.before + reach.onward;
}

const struct pd_frame *pd_locate_either(struct pd_locator *locator, const struct pd_thread *thread,
					enum pd_cpumode likely, u64 address)
{
	enum pd_cpumode other = likely == PD_CPUMODE_USER ? PD_CPUMODE_KERNEL : PD_CPUMODE_USER;
	const struct pd_frame *frame = pd_locate(locator, thread, likely, address);

	if (frame->object || (likely != PD_CPUMODE_USER && likely != PD_CPUMODE_KERNEL))
		return frame;
	frame = pd_locate(locator, thread, other, address);
	return frame->object ? frame : pd_locate(locator, thread, likely, address);
}
