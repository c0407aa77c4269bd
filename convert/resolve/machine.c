#include "convert/resolve/machine.h"

#include "format/base/index.h"
#include "readers/symbols/jit/jit.h"

#define KSYMBOL_UNREGISTER 1

static void leave_space(struct pd_thread *thread)
{
	struct pd_address_space *space = thread->space;

	thread->space = NULL;
	if (!space || --space->users)
		return;
	pd_maps_drop(space->maps);
	pd_maps_drop(space->before_exec);
	pd_free(space);
}

/* Joins @space, or a new and empty one if that is NULL. */
static bool enter_space(struct pd_machine *machine, struct pd_thread *thread,
			struct pd_address_space *space)
{
	if (!space) {
		space = pd_new(struct pd_address_space, machine->capture->job);
		if (!space)
			return false;
		space->version = ++machine->last_version;
	}
	space->users++;
	leave_space(thread);
	thread->space = space;
	return true;
}

/* Makes @thread a new, unnamed one, in its leader's address space if it has a leader. */
static bool start_thread(struct pd_machine *machine, struct pd_thread *thread, s32 pid)
{
	bool has_leader = pid != thread->tid && pid != -1;

	thread->pid = pid;
	thread->named = !thread->tid;
	thread->comm = thread->tid ? pd_intern_format(machine->capture->job, ":%d", thread->tid)
				   : pd_intern_format(machine->capture->job, "swapper");
	struct pd_thread *leader = has_leader ? pd_machine_find_thread(machine, pid, pid) : NULL;

	return !pd_failed(machine->capture->job) &&
	       enter_space(machine, thread, leader ? leader->space : NULL);
}

/* Dead threads stay, because samples can follow their exit. */
struct pd_thread *pd_machine_find_thread(struct pd_machine *machine, s32 pid, s32 tid)
{
	struct pd_capture *capture = machine->capture;
	/* A dying thread loses its tid before its pid. */
	u64 subkey = tid == -1 ? (u32)pid : 0;
	struct pd_thread *thread = pd_hash_get(&machine->threads, (u32)tid, subkey);

	if (thread && thread->pid == -1 && pid != -1) {
		struct pd_thread known = *thread;

		if (!start_thread(machine, thread, pid))
			return NULL;
		thread->comm = known.comm;
		thread->named = known.named;
	}
	if (thread)
		return thread->space ? thread : NULL;
	thread = pd_arena_new(&capture->arena, struct pd_thread, capture->job);
	if (!thread || !pd_hash_put(&machine->threads, (u32)tid, subkey, thread, capture->job))
		return NULL;
	thread->tid = tid;
	return start_thread(machine, thread, pid) ? thread : NULL;
}

static bool apply_fork(struct pd_machine *machine, const struct pd_task *task, u16 misc)
{
	struct pd_thread *parent = pd_machine_find_thread(machine, task->ppid, task->ptid);
	struct pd_thread *child = pd_machine_find_thread(machine, task->pid, task->tid);

	if (!parent || !child || parent == child)
		return parent && child;
	if (!start_thread(machine, child, task->pid))
		return false;
	/* A parent in another process than the record says is an older user of that tid. */
	if (parent->pid != task->ppid)
		return true;
	if (parent->named) {
		child->comm = parent->comm;
		child->named = true;
	}
	if (task->pid == task->tid && task->pid != task->ppid &&
	    !(misc & PD_MISC_FORK_SYNTHESIZED)) {
		child->space->maps = pd_maps_share(parent->space->maps);
		child->space->jitdumps = parent->space->jitdumps;
	}
	return true;
}

static bool apply_comm(struct pd_machine *machine, const struct pd_comm *comm, u16 misc)
{
	struct pd_thread *thread = pd_machine_find_thread(machine, comm->pid, comm->tid);

	if (!thread)
		return false;
	thread->comm = pd_intern(machine->capture->job, comm->name);
	thread->named = true;
	if ((misc & PD_MISC_COMM_EXEC) && thread->space->maps) {
		pd_machine_finish_exec(machine, thread);
		thread->space->before_exec = thread->space->maps;
		thread->space->maps = NULL;
		thread->space->jitdumps = NULL;
	}
	return thread->comm;
}

void pd_machine_finish_exec(struct pd_machine *machine, struct pd_thread *thread)
{
	pd_maps_drop(thread->space->before_exec);
	thread->space->before_exec = NULL;
	thread->space->version = ++machine->last_version;
}

static u64 end_of(u64 start, u64 length)
{
	return length > UINT64_MAX - start ? UINT64_MAX : start + length;
}

static bool add_jitdump(struct pd_machine *machine, struct pd_address_space *space,
			const struct pd_mmap *marker, u64 time)
{
	struct pd_capture *capture = machine->capture;
	struct pd_dso *dso = pd_dsos_find_jitdump(machine->dsos, marker);

	if (!dso || (space->jitdumps && space->jitdumps->dso == dso))
		return dso;
	struct pd_jitdumps *added = pd_arena_new(&capture->arena, struct pd_jitdumps, capture->job);

	if (!added)
		return false;
	*added = (struct pd_jitdumps){ dso, space->jitdumps };
	space->jitdumps = added;
	pd_dso_data_of(dso)->jitdump->marker_time = time == PD_NO_TIME ? 0 : time;
	return true;
}

static bool apply_user_mmap(struct pd_machine *machine, const struct pd_mmap *mmap,
			    const struct pd_record *record)
{
	bool is_code = !(record->misc & PD_MISC_MMAP_DATA);
	struct pd_thread *thread = pd_machine_find_thread(machine, mmap->pid, mmap->tid);
	struct pd_mapping mapping = { mmap->start, end_of(mmap->start, mmap->length), mmap->pgoff,
				      pd_dsos_find_user(machine->dsos, mmap, is_code) };

	if (!thread || !mapping.dso)
		return false;
	if (pd_is_jitdump_marker(mmap) && !add_jitdump(machine, thread->space, mmap, record->time))
		return false;
	if ((mapping.dso->kind == PD_DSO_JIT || (is_code && pd_is_memfd(mmap->path))) &&
	    !pd_processes_add_jit_memory(&machine->dsos->processes, mmap))
		return false;
	if (pd_dso_data_of(mapping.dso)->is_absolute)
		mapping.offset = mapping.start;
	else if (mapping.dso->kind == PD_DSO_VDSO)
		mapping.offset = 0;
	thread->space->version = ++machine->last_version;
	return pd_maps_insert(&thread->space->maps, mapping, machine->capture->job);
}

static struct pd_kernel *kernel_of(struct pd_machine *machine, enum pd_cpumode cpumode, s32 pid)
{
	struct pd_capture *capture = machine->capture;

	if (cpumode == PD_CPUMODE_KERNEL)
		return &machine->kernel;
	return pd_find_or_alloc(&machine->guests, (u32)pid, 0, &capture->arena,
				sizeof(struct pd_kernel), capture->job);
}

static bool apply_kernel_mmap(struct pd_machine *machine, const struct pd_mmap *mmap,
			      enum pd_cpumode cpumode)
{
	struct pd_kernel *kernel = kernel_of(machine, cpumode, mmap->pid);
	struct pd_mapping mapping = { mmap->start, end_of(mmap->start, mmap->length), 0,
				      pd_dsos_find_kernel(machine->dsos, mmap, cpumode) };

	machine->kernel_version = ++machine->last_version;
	if (!kernel || !mapping.dso)
		return !pd_failed(machine->capture->job);
	/* With kernel addresses hidden, perf puts every module at 0, which says nothing. */
	if (mapping.dso->kind == PD_DSO_MODULE)
		return !mmap->start ||
		       pd_maps_insert(&kernel->modules, mapping, machine->capture->job);
	/* Without privileges, or in old versions, perf gives no start or no length. */
	if (!mmap->start && (!mmap->length || mmap->pgoff < mmap->length))
		mapping.start = mmap->pgoff;
	if (!mmap->start && !mmap->length)
		mapping.end = UINT64_MAX;
	mapping.offset = mapping.start;
	kernel->image = mapping;
	return true;
}

static bool apply_mmap(struct pd_machine *machine, const struct pd_mmap *mmap,
		       const struct pd_record *record)
{
	enum pd_cpumode cpumode = pd_cpumode_of(record->misc);

	if (cpumode == PD_CPUMODE_KERNEL || cpumode == PD_CPUMODE_GUEST_KERNEL)
		return apply_kernel_mmap(machine, mmap, cpumode);
	/* The first perfs marked no cpumode, and gave the kernel's maps to no process. */
	if (cpumode == PD_CPUMODE_UNKNOWN && mmap->pid <= 0 && mmap->tid <= 0)
		return apply_kernel_mmap(machine, mmap, PD_CPUMODE_KERNEL);
	return cpumode == PD_CPUMODE_GUEST_USER || apply_user_mmap(machine, mmap, record);
}

static bool apply_ksymbol(struct pd_machine *machine, const struct pd_ksymbol *symbol)
{
	struct pd_mapping mapping = { .start = symbol->address,
				      .end = end_of(symbol->address, symbol->length) };

	if (!(symbol->flags & KSYMBOL_UNREGISTER))
		mapping.dso = pd_dsos_find_kernel_code(machine->dsos, symbol);
	machine->kernel_version = ++machine->last_version;
	return pd_maps_insert(&machine->kernel.modules, mapping, machine->capture->job);
}

bool pd_machine_apply(struct pd_machine *machine, const struct pd_record *record)
{
	const u64 of_interest = PD_BIT(PD_RECORD_MMAP) | PD_BIT(PD_RECORD_MMAP2) |
				PD_BIT(PD_RECORD_COMM) | PD_BIT(PD_RECORD_FORK) |
				PD_BIT(PD_RECORD_KSYMBOL) | PD_BIT(PD_RECORD_CGROUP);
	bool is_wanted = record->type < PD_RECORD_FIRST_USER
				 ? of_interest >> record->type & 1
				 : record->type == PD_RECORD_SIMPLEPERF_KERNEL_SYMBOL ||
					   record->type == PD_RECORD_TIME_CONV;
	struct pd_record_fields fields;

	if (record->type == PD_RECORD_NAMESPACES)
		return pd_processes_take_namespaces(&machine->dsos->processes, record);
	if (!is_wanted || pd_record_decode(record, &fields))
		return true;
	switch (record->type) {
	case PD_RECORD_SIMPLEPERF_KERNEL_SYMBOL:
		return pd_buffer_append(&machine->dsos->recorded_kallsyms, fields.text,
					machine->capture->job);
	case PD_RECORD_TIME_CONV:
		machine->dsos->time_conv = fields.time_conv;
		return true;
	case PD_RECORD_COMM:
		return apply_comm(machine, &fields.comm, record->misc);
	case PD_RECORD_FORK:
		return apply_fork(machine, &fields.task, record->misc);
	case PD_RECORD_KSYMBOL:
		return apply_ksymbol(machine, &fields.ksymbol);
	case PD_RECORD_CGROUP:
		return pd_hash_put(&machine->cgroups, fields.cgroup.id, 0,
				   (void *)pd_intern(machine->capture->job, fields.cgroup.name),
				   machine->capture->job);
	default:
		return apply_mmap(machine, &fields.mmap, record);
	}
}

/* Old perfs stretch each kernel map up to the next or to the top, so the later start wins. */
static const struct pd_mapping *kernel_mapping(const struct pd_kernel *kernel, u64 address)
{
	const struct pd_mapping *module = pd_maps_find(kernel->modules, address);
	bool in_image =
		kernel->image.dso && address >= kernel->image.start && address < kernel->image.end;

	return in_image && (!module || module->start < kernel->image.start) ? &kernel->image
									    : module;
}

const struct pd_mapping *pd_machine_mapping(const struct pd_machine *machine,
					    const struct pd_thread *thread, enum pd_cpumode cpumode,
					    u64 address)
{
	if (cpumode == PD_CPUMODE_KERNEL)
		return kernel_mapping(&machine->kernel, address);
	if (cpumode == PD_CPUMODE_USER) {
		const struct pd_mapping *mapping = pd_maps_find(thread->space->maps, address);

		return mapping ? mapping : pd_maps_find(thread->space->before_exec, address);
	}
	if (cpumode != PD_CPUMODE_GUEST_KERNEL)
		return NULL;
	const struct pd_kernel *guest = pd_hash_get(&machine->guests, (u32)thread->pid, 0);

	guest = guest ? guest : pd_hash_get(&machine->guests, 0, 0);
	return guest ? kernel_mapping(guest, address) : NULL;
}

void pd_machine_name_zero_filled(const struct pd_machine *machine, const struct pd_thread *thread,
				 struct pd_frame *frame)
{
	const struct pd_maps *maps = thread->space->maps;
	const struct pd_mapping *anonymous = pd_maps_find(maps, frame->ip);
	const struct pd_mapping *data = anonymous ? pd_maps_find(maps, anonymous->start - 1) : NULL;
	const struct pd_mapping *earlier =
		data ? pd_maps_at_or_before(maps, data->start - 1) : NULL;

	/* A file that is mapped in one piece is being read, not run. */
	if (!earlier || earlier->dso != data->dso || data->dso->kind != PD_DSO_FILE)
		return;
	struct pd_frame in_file = *frame;

	in_file.dso = data->dso;
	in_file.offset = frame->ip - data->start + data->offset;
	pd_dsos_name_frame(machine->dsos, &in_file);
	if (in_file.symbol)
		*frame = in_file;
}

void pd_machine_free(struct pd_machine *machine)
{
	for (struct pd_hash_entry *entry = NULL; (entry = pd_hash_next(&machine->threads, entry));)
		leave_space(entry->pointer);
	for (struct pd_hash_entry *entry = NULL; (entry = pd_hash_next(&machine->guests, entry));)
		pd_maps_drop(((struct pd_kernel *)entry->pointer)->modules);
	pd_maps_drop(machine->kernel.modules);
	pd_hash_free(&machine->threads);
	pd_hash_free(&machine->guests);
	pd_hash_free(&machine->cgroups);
}
