#include "analyze/samples/locator.h"

bool pd_locator_init(struct pd_locator *locator, struct pd_machine *machine, bool wants_symbols)
{
	*locator = (struct pd_locator){ machine, wants_symbols, NULL };
	locator->cache = pd_alloc(PD_BIT(PD_LOCATOR_CACHE_BITS), sizeof(*locator->cache),
				  machine->capture->error);
	return locator->cache;
}

void pd_locator_free(struct pd_locator *locator)
{
	free(locator->cache);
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
