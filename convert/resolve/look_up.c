#include "convert/resolve/look_up.h"

#include "readers/symbols/jit/jit.h"

/* Each generation of forks may add one, and every new address is looked up in all. */
#define MAX_JITDUMPS 16

static bool is_anonymous(const struct pd_dso *dso)
{
	return dso->kind == PD_DSO_JIT || dso->kind == PD_DSO_MEMORY;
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

/* A process's own perf map also covers code in a memfd, and in memory that it had from a fork. */
static void try_own_perf_map(struct pd_dsos *dsos, s32 pid, struct pd_frame *frame)
{
	struct pd_frame in_map = *frame;

	in_map.dso = pd_dsos_find_jit_code(dsos, pid);
	in_map.offset = frame->ip;
	if (in_map.dso)
		pd_dsos_name_frame(dsos, &in_map);
	if (in_map.symbol)
		*frame = in_map;
}

/* Returns whether the answer holds for later samples too. */
static bool name_jit_code(struct pd_dsos *dsos, const struct pd_thread *thread,
			  struct pd_frame *frame)
{
	const struct pd_jitdumps *dump = thread->space->jitdumps;
	const struct pd_dso *mapped = frame->dso;
	bool lasts = true;

	for (int i = 0; dump && frame->dso == mapped && i < MAX_JITDUMPS; dump = dump->next, i++)
		lasts &= pd_name_from_jitdump(dsos, dump->dso, frame);
	if (frame->dso != mapped)
		return lasts;
	if (mapped->kind != PD_DSO_JIT || pd_dso_data_of(frame->dso)->pid != thread->pid)
		try_own_perf_map(dsos, thread->pid, frame);
	if (!frame->symbol)
		pd_dsos_name_frame(dsos, frame);
	return lasts;
}

/* Likewise. */
static bool name_frame(struct pd_address_cache *addresses, const struct pd_thread *thread,
		       const struct pd_mapping *mapping, struct pd_frame *frame)
{
	struct pd_dsos *dsos = addresses->machine->dsos;

	pd_prefetch(mapping->dso, sizeof(struct pd_dso_data), 0);
	bool is_jit = mapping->dso->kind == PD_DSO_JIT, lasts = true;

	frame->dso = mapping->dso;
	frame->offset = frame->ip - mapping->start + mapping->offset;
	if (!addresses->wants_symbols)
		return true;
	/* Of the processes with the file, one being sampled is likeliest to be alive. */
	if (frame->dso->kind == PD_DSO_FILE)
		pd_dso_data_of(frame->dso)->pid = thread->pid;
	if (!is_jit)
		pd_dsos_name_frame(dsos, frame);
	if (is_jit || (!frame->symbol && pd_dso_data_of(frame->dso)->is_memfd))
		lasts = name_jit_code(dsos, thread, frame);
	if (!frame->symbol && frame->dso == mapping->dso && is_anonymous(frame->dso))
		pd_machine_name_zero_filled(addresses->machine, thread, frame);
	return lasts;
}

/* simpleperf records no mapping for the code in a perf map that it embeds. */
static bool has_simpleperf_map(const struct pd_address_cache *addresses,
			       const struct pd_thread *thread)
{
	struct pd_dsos *dsos = addresses->machine->dsos;

	return addresses->wants_symbols && !dsos->options.no_symbols &&
	       pd_store_has_perf_map(&dsos->store, thread->pid, dsos->capture);
}

bool pd_look_up(struct pd_address_cache *addresses, const struct pd_thread *thread,
		const struct pd_mapping *mapping, struct pd_frame *frame)
{
	bool lasts = true;

	frame->offset = frame->ip;
	if (mapping)
		lasts = name_frame(addresses, thread, mapping, frame);
	else if (frame->cpumode == PD_CPUMODE_KERNEL)
		try_rest_of_kernel(addresses->machine, frame);
	if (!frame->symbol && frame->cpumode == PD_CPUMODE_USER &&
	    has_simpleperf_map(addresses, thread))
		try_own_perf_map(addresses->machine->dsos, thread->pid, frame);
	return lasts;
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

struct pd_symbol_range pd_range_of_frame(const struct pd_address_cache *addresses,
					 const struct pd_thread *thread,
					 const struct pd_mapping *mapping,
					 const struct pd_frame *frame)
{
	u64 within = frame->ip % PD_ADDRESS_BLOCK;
	struct pd_symbol_range range = { within, PD_ADDRESS_BLOCK - within };

	if (!mapping || mapping->dso != frame->dso || mapping->dso->kind == PD_DSO_KERNEL_CODE ||
	    is_anonymous(mapping->dso) || pd_dso_data_of(mapping->dso)->is_memfd ||
	    !has_whole_block(addresses, thread, mapping, frame))
		return PD_ONE_BYTE;
	if (!frame->symbol && has_simpleperf_map(addresses, thread))
		return PD_ONE_BYTE;
	return addresses->wants_symbols ? pd_range_of_name(frame, range) : range;
}
