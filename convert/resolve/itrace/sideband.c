#include "convert/resolve/itrace/sideband.h"

#include "format/base/index.h"

/* Versions share the nodes of their trees. */
struct process {
	PD_VECTOR(struct version {
		u64 since;
		struct pd_maps *maps;
	}) versions;
};

static bool add_version(struct pd_sideband *sideband, s32 pid, s32 tid)
{
	struct pd_capture *capture = sideband->machine.capture;
	const struct pd_thread *thread = pd_machine_thread(&sideband->machine, pid, tid);
	struct process *process = pd_find_or_alloc(&sideband->processes, (u32)pid, 0,
						   &capture->arena, sizeof(*process), capture->job);

	if (!thread || !process)
		return false;
	struct version version = { .since = sideband->now, .maps = thread->space->maps };
	size_t count = process->versions.count;

	if (count && process->versions.items[count - 1].maps == version.maps)
		return true;
	if (count && process->versions.items[count - 1].since == version.since)
		pd_maps_drop(process->versions.items[--process->versions.count].maps);
	if (!pd_push(&process->versions, version, capture->job))
		return false;
	pd_maps_share(version.maps);
	return true;
}

static bool copy_thread(struct pd_sideband *sideband, const struct pd_thread *original)
{
	struct pd_thread *thread =
		pd_machine_thread(&sideband->machine, original->pid, original->tid);

	if (!thread)
		return false;
	if (!thread->space->maps)
		thread->space->maps = pd_maps_share(original->space->maps);
	return add_version(sideband, thread->pid, thread->tid);
}

bool pd_sideband_init(struct pd_sideband *sideband, const struct pd_machine *machine)
{
	const struct pd_header *header = &machine->capture->header;
	const struct pd_event *first = header->events.count ? header->events.items[0] : NULL;

	sideband->machine.capture = machine->capture;
	sideband->machine.dsos = sideband->code.dsos = machine->dsos;
	sideband->machine.kernel.image = machine->kernel.image;
	sideband->machine.kernel.modules = pd_maps_share(machine->kernel.modules);
	sideband->links.job = machine->capture->job;
	sideband->code_lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
	sideband->is_timed =
		first && first->sample_id_size && (first->attr.sample_type & PD_SAMPLE_TIME);
	for (struct pd_hash_entry *entry = NULL; (entry = pd_hash_next(&machine->threads, entry));)
		if (!copy_thread(sideband, entry->pointer))
			return false;
	return true;
}

void pd_sideband_free(struct pd_sideband *sideband)
{
	for (struct pd_hash_entry *entry = NULL;
	     (entry = pd_hash_next(&sideband->processes, entry));) {
		struct process *process = entry->pointer;

		pd_for_each(version, &process->versions)
			pd_maps_drop(version->maps);
		pd_free(process->versions.items);
	}
	pd_hash_free(&sideband->processes);
	pd_hash_free(&sideband->arrivals);
	pd_spool_close(&sideband->links);
	pd_code_reader_free(&sideband->code);
	pd_machine_free(&sideband->machine);
}

static bool add_arrival(struct pd_sideband *sideband, const struct pd_record *record,
			const struct pd_record_fields *fields)
{
	const u64 needed = PD_SAMPLE_TID | PD_SAMPLE_TIME | PD_SAMPLE_CPU;
	struct pd_capture *capture = sideband->machine.capture;
	bool is_start = record->type == PD_RECORD_ITRACE_START;
	bool is_out = !is_start && (record->misc & PD_MISC_SWITCH_OUT);
	struct pd_sample_id who = fields->sample_id;

	if (!fields->has_sample_id || (record->event->attr.sample_type & needed) != needed)
		return true;
	if (is_start || (is_out && record->type == PD_RECORD_SWITCH_CPU_WIDE)) {
		who.pid = fields->other_task.pid;
		who.tid = fields->other_task.tid;
	} else if (is_out) {
		who.pid = who.tid = -1;
	}
	sideband->has_switches |= !is_start;
	struct pd_cpu_arrival arrival = { .when = sideband->now, .tid = who.tid };
	struct pd_spooled_list *list = pd_find_or_alloc(
		&sideband->arrivals, (u32)who.cpu, 0, &capture->arena, sizeof(*list), capture->job);

	return list && pd_machine_thread(&sideband->machine, who.pid, who.tid) &&
	       pd_spooled_list_append(&sideband->links, list, &arrival, sizeof(arrival));
}

bool pd_sideband_add(struct pd_sideband *sideband, const struct pd_record *record)
{
	struct pd_machine *machine = &sideband->machine;
	struct pd_record_fields fields;

	if (!sideband->is_timed)
		sideband->now++;
	else if (pd_has_place_in_time(record))
		sideband->now = PD_MAX(sideband->now, record->time);
	if (record->opaque || record->type == PD_RECORD_SAMPLE || pd_record_decode(record, &fields))
		return true;
	switch (record->type) {
	case PD_RECORD_MMAP:
	case PD_RECORD_MMAP2:
		return (record->misc & PD_MISC_MMAP_DATA) ||
		       (pd_machine_apply(machine, record) &&
			add_version(sideband, fields.mmap.pid, fields.mmap.tid));
	case PD_RECORD_COMM:
		return pd_machine_apply(machine, record) &&
		       add_version(sideband, fields.comm.pid, fields.comm.tid);
	case PD_RECORD_FORK:
		return pd_machine_apply(machine, record) &&
		       add_version(sideband, fields.task.pid, fields.task.tid);
	case PD_RECORD_ITRACE_START:
	case PD_RECORD_SWITCH:
	case PD_RECORD_SWITCH_CPU_WIDE:
		return add_arrival(sideband, record, &fields);
	default:
		return true;
	}
}

s32 pd_sideband_pid(const struct pd_sideband *sideband, s32 tid)
{
	const struct pd_thread *thread = pd_hash_get(&sideband->machine.threads, (u32)tid, 0);

	return thread && tid != -1 ? thread->pid : tid;
}

struct pd_spooled_list pd_sideband_arrivals(const struct pd_sideband *sideband, s32 cpu)
{
	const struct pd_spooled_list *list = pd_hash_get(&sideband->arrivals, (u32)cpu, 0);

	return list && sideband->has_switches ? *list : (struct pd_spooled_list){ 0 };
}

struct pd_code_view pd_sideband_view(const struct pd_sideband *sideband, s32 pid, u64 when)
{
	const struct process *process = pd_hash_get(&sideband->processes, (u32)pid, 0);
	struct pd_code_view view = { .until = UINT64_MAX };

	for (size_t low = 0, high = process ? process->versions.count : 0; low < high;) {
		size_t middle = low + (high - low) / 2;
		const struct version *version = &process->versions.items[middle];

		if (version->since <= when) {
			view.maps = version->maps;
			view.since = version->since;
			low = middle + 1;
		} else {
			view.until = version->since;
			high = middle;
		}
	}
	return view;
}

const struct pd_mapping *pd_sideband_mapping(const struct pd_sideband *sideband,
					     const struct pd_maps *maps, u64 address)
{
	if (pd_sideband_cpumode(sideband, address) == PD_CPUMODE_USER)
		return pd_maps_find(maps, address);
	return pd_machine_mapping(&sideband->machine, NULL, PD_CPUMODE_KERNEL, address);
}

struct pd_span pd_sideband_code(struct pd_sideband *sideband, const struct pd_maps *maps,
				u64 address)
{
	const struct pd_mapping *mapping = pd_sideband_mapping(sideband, maps, address);
	struct pd_span code = { 0 };

	pthread_mutex_lock(&sideband->code_lock);
	if (pd_sideband_cpumode(sideband, address) == PD_CPUMODE_KERNEL) {
		code = pd_read_kernel_code(&sideband->code, address);
	} else if (mapping) {
		code = pd_read_code(&sideband->code, mapping->dso,
				    address - mapping->start + mapping->offset);
		code.size = (size_t)PD_MIN(code.size, mapping->end - address);
	}
	pthread_mutex_unlock(&sideband->code_lock);
	return code;
}
