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

static void name_frame(struct pd_locator *locator, const struct pd_thread *thread,
		       const struct pd_mapping *mapping, struct pd_frame *frame)
{
	frame->object = mapping->object;
	frame->offset = frame->ip - mapping->start + mapping->offset;
	if (!locator->wants_symbols)
		return;
	pd_catalog_name_frame(locator->machine->catalog, frame);
	if (!frame->symbol && frame->object->kind >= PD_OBJECT_JIT)
		pd_machine_name_zero_filled(locator->machine, thread, frame);
}

/* Modules overlap the kernel, and an old program the new one until its exec is over. */
static bool has_whole_block(const struct pd_locator *locator, const struct pd_thread *thread,
			    const struct pd_mapping *mapping, const struct pd_frame *frame)
{
	u64 first = frame->ip - frame->ip % PD_LOCATOR_BLOCK, last = first + PD_LOCATOR_BLOCK - 1;

	if (frame->cpumode == PD_CPUMODE_USER && !thread->space->before_exec)
		return mapping->start <= first && last < mapping->end;
	return mapping == pd_machine_mapping(locator->machine, thread, frame->cpumode, first) &&
	       mapping == pd_machine_mapping(locator->machine, thread, frame->cpumode, last);
}

/* Only where one mapping of a file or the kernel has the whole block. */
static struct pd_reach reach_of(const struct pd_locator *locator, const struct pd_thread *thread,
				const struct pd_mapping *mapping, const struct pd_frame *frame)
{
	u64 within = frame->ip % PD_LOCATOR_BLOCK;
	struct pd_reach reach = { within, PD_LOCATOR_BLOCK - within };

	if (!mapping || mapping->object != frame->object ||
	    mapping->object->kind >= PD_OBJECT_KERNEL_CODE ||
	    !has_whole_block(locator, thread, mapping, frame))
		return PD_ONE_BYTE;
	return locator->wants_symbols ? pd_reach_of_name(frame, reach) : reach;
}

void pd_locator_fill(struct pd_locator *locator, const struct pd_thread *thread,
		     enum pd_cpumode cpumode, u64 address, struct pd_cached_stretch *pair)
{
	const struct pd_mapping *mapping =
		pd_machine_mapping(locator->machine, thread, cpumode, address);
	struct pd_frame *frame = &pair->first;

	pair[1] = pair[0];
	*frame = (struct pd_frame){ .ip = address, .offset = address, .cpumode = (u8)cpumode };
	if (mapping)
		name_frame(locator, thread, mapping, frame);
	else if (cpumode == PD_CPUMODE_KERNEL)
		try_rest_of_kernel(locator->machine, frame);
	struct pd_reach reach = reach_of(locator, thread, mapping, frame);

	frame->ip -= reach.before;
	frame->offset -= reach.before;
	frame->symbol_offset -= frame->symbol ? (u32)reach.before : 0;
	pair->size = reach.before + reach.onward;
	pair->version = pd_maps_version(locator, thread, cpumode);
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
