/* The records that the kernel writes, samples aside. */
#include "format/layout/record.h"

static void describe_text(struct pd_walk *walk, const char *name, struct pd_span *text)
{
	pd_walk_span(walk, PD_ITEM_TEXT, name, sizeof(u64), text);
}

static void describe_thread(struct pd_walk *walk, s32 *pid, s32 *tid)
{
	pd_walk_s32(walk, "pid", pid);
	pd_walk_s32(walk, "tid", tid);
}

static void describe_range(struct pd_walk *walk, struct pd_mmap *mmap)
{
	describe_thread(walk, &mmap->pid, &mmap->tid);
	pd_walk_hex(walk, "start", &mmap->start);
	pd_walk_hex(walk, "len", &mmap->length);
	pd_walk_hex(walk, "pgoff", &mmap->pgoff);
}

static void describe_mmap(struct pd_walk *walk, struct pd_record_fields *fields)
{
	describe_range(walk, &fields->mmap);
	describe_text(walk, "filename", &fields->mmap.path);
}

static void describe_mmap2(struct pd_walk *walk, struct pd_record_fields *fields)
{
	struct pd_mmap *mmap = &fields->mmap;

	describe_range(walk, mmap);
	if (fields->misc & PD_MISC_MMAP_BUILD_ID) {
		if (pd_walk_u8(walk, "build_id_size", &mmap->build_id.size) > PD_BUILD_ID_MAX)
			pd_walk_misfit(walk, "build_id_size");
		pd_walk_reserved(walk, 3);
		pd_describe_build_id(walk, &mmap->build_id);
	} else {
		pd_walk_u32(walk, "maj", &mmap->inode.major);
		pd_walk_u32(walk, "min", &mmap->inode.minor);
		pd_walk_u64(walk, "ino", &mmap->inode.number);
		pd_walk_u64(walk, "ino_generation", &mmap->inode.generation);
	}
	pd_walk_u32(walk, "prot", &mmap->prot);
	pd_walk_u32(walk, "flags", &mmap->flags);
	describe_text(walk, "filename", &mmap->path);
}

static void describe_lost(struct pd_walk *walk, struct pd_record_fields *fields)
{
	pd_walk_u64(walk, "id", &fields->lost.id);
	pd_walk_u64(walk, "lost", &fields->lost.count);
}

static void describe_lost_samples(struct pd_walk *walk, struct pd_record_fields *fields)
{
	pd_walk_u64(walk, "lost", &fields->lost.count);
}

static void describe_comm(struct pd_walk *walk, struct pd_record_fields *fields)
{
	describe_thread(walk, &fields->comm.pid, &fields->comm.tid);
	describe_text(walk, "comm", &fields->comm.name);
}

static void describe_task(struct pd_walk *walk, struct pd_record_fields *fields)
{
	pd_walk_s32(walk, "pid", &fields->task.pid);
	pd_walk_s32(walk, "ppid", &fields->task.ppid);
	pd_walk_s32(walk, "tid", &fields->task.tid);
	pd_walk_s32(walk, "ptid", &fields->task.ptid);
	if (pd_walk_has(walk, "time", 8)) /* not in the first kernels */
		pd_walk_u64(walk, "time", &fields->task.time);
}

static void describe_throttle(struct pd_walk *walk, struct pd_record_fields *fields)
{
	pd_walk_u64(walk, "time", NULL);
	pd_walk_u64(walk, "id", NULL);
	pd_walk_u64(walk, "stream_id", NULL);
}

static void describe_read(struct pd_walk *walk, struct pd_record_fields *fields)
{
	describe_thread(walk, NULL, NULL);
	pd_describe_counters(walk, fields->event_attr->read_format);
}

static void describe_aux(struct pd_walk *walk, struct pd_record_fields *fields)
{
	pd_walk_u64(walk, "aux_offset", &fields->aux.offset);
	pd_walk_u64(walk, "aux_size", &fields->aux.size);
	pd_walk_hex(walk, "flags", &fields->aux.flags);
}

static void describe_itrace_start(struct pd_walk *walk, struct pd_record_fields *fields)
{
	describe_thread(walk, &fields->other_task.pid, &fields->other_task.tid);
}

static void describe_switch_cpu_wide(struct pd_walk *walk, struct pd_record_fields *fields)
{
	pd_walk_s32(walk, "next_prev_pid", &fields->other_task.pid);
	pd_walk_s32(walk, "next_prev_tid", &fields->other_task.tid);
}

static void describe_namespaces(struct pd_walk *walk, struct pd_record_fields *fields)
{
	describe_thread(walk, &fields->other_task.pid, &fields->other_task.tid);
	pd_walk_list(walk, "namespaces", pd_walk_length(walk, "namespaces", 8, 0)) {
		u64 inode = 0;

		pd_walk_begin(walk, PD_ITEM_GROUP, NULL);
		pd_walk_u64(walk, "dev", NULL);
		pd_walk_u64(walk, "inode", &inode);
		pd_walk_end(walk);
		pd_walk_yield(walk, &inode);
	}
}

static void describe_ksymbol(struct pd_walk *walk, struct pd_record_fields *fields)
{
	pd_walk_hex(walk, "addr", &fields->ksymbol.address);
	pd_walk_u32(walk, "len", &fields->ksymbol.length);
	pd_walk_u16(walk, "ksym_type", &fields->ksymbol.type);
	pd_walk_u16(walk, "flags", &fields->ksymbol.flags);
	describe_text(walk, "name", &fields->ksymbol.name);
}

static void describe_bpf_event(struct pd_walk *walk, struct pd_record_fields *fields)
{
	pd_walk_u16(walk, "bpf_type", NULL);
	pd_walk_u16(walk, "flags", NULL);
	pd_walk_u32(walk, "id", NULL);
	pd_walk_span(walk, PD_ITEM_BYTES, "tag", 8, NULL);
}

static void describe_cgroup(struct pd_walk *walk, struct pd_record_fields *fields)
{
	pd_walk_u64(walk, "id", &fields->cgroup.id);
	describe_text(walk, "path", &fields->cgroup.name);
}

static void describe_text_poke(struct pd_walk *walk, struct pd_record_fields *fields)
{
	pd_walk_hex(walk, "addr", NULL);
	u64 old_length = pd_walk_length(walk, "old_bytes", 2, 0);
	u64 new_length = pd_walk_length(walk, "new_bytes", 2, 0);

	pd_walk_span(walk, PD_ITEM_BYTES, "old_bytes", old_length, NULL);
	pd_walk_span(walk, PD_ITEM_BYTES, "new_bytes", new_length, NULL);
	pd_walk_reserved(walk, -(4 + old_length + new_length) % 8);
}

static void describe_aux_output_hw_id(struct pd_walk *walk, struct pd_record_fields *fields)
{
	pd_walk_hex(walk, "hw_id", &fields->hardware_id);
}

static void describe_callchain_deferred(struct pd_walk *walk, struct pd_record_fields *fields)
{
	pd_walk_hex(walk, "cookie", &fields->cookie);
	pd_walk_numbers(walk, PD_ITEM_HEX, "callchain", 8, pd_walk_length(walk, "callchain", 8, 0));
}

const struct pd_record_layout *pd_kernel_record_layout(u32 type)
{
	static const struct pd_record_layout layouts[] = {
		[PD_RECORD_MMAP] = { "mmap", describe_mmap },
		[PD_RECORD_LOST] = { "lost", describe_lost },
		[PD_RECORD_COMM] = { "comm", describe_comm },
		[PD_RECORD_EXIT] = { "exit", describe_task },
		[PD_RECORD_THROTTLE] = { "throttle", describe_throttle },
		[PD_RECORD_UNTHROTTLE] = { "unthrottle", describe_throttle },
		[PD_RECORD_FORK] = { "fork", describe_task },
		[PD_RECORD_READ] = { "read", describe_read },
		[PD_RECORD_SAMPLE] = { "sample", NULL },
		[PD_RECORD_MMAP2] = { "mmap2", describe_mmap2 },
		[PD_RECORD_AUX] = { "aux", describe_aux },
		[PD_RECORD_ITRACE_START] = { "itrace_start", describe_itrace_start },
		[PD_RECORD_LOST_SAMPLES] = { "lost_samples", describe_lost_samples },
		[PD_RECORD_SWITCH] = { "switch", NULL },
		[PD_RECORD_SWITCH_CPU_WIDE] = { "switch_cpu_wide", describe_switch_cpu_wide },
		[PD_RECORD_NAMESPACES] = { "namespaces", describe_namespaces },
		[PD_RECORD_KSYMBOL] = { "ksymbol", describe_ksymbol },
		[PD_RECORD_BPF_EVENT] = { "bpf_event", describe_bpf_event },
		[PD_RECORD_CGROUP] = { "cgroup", describe_cgroup },
		[PD_RECORD_TEXT_POKE] = { "text_poke", describe_text_poke },
		[PD_RECORD_AUX_OUTPUT_HW_ID] = { "aux_output_hw_id", describe_aux_output_hw_id },
		[PD_RECORD_CALLCHAIN_DEFERRED] = { "callchain_deferred",
						   describe_callchain_deferred },
	};

	return type < PD_COUNT(layouts) ? &layouts[type] : NULL;
}
