/* Records: their types, the fields that pdconv acts on, and one description of each body. */
#pragma once

#include "format/layout/build_id.h"
#include "format/layout/sample.h"

enum pd_record_type {
	PD_RECORD_MMAP = 1,
	PD_RECORD_LOST,
	PD_RECORD_COMM,
	PD_RECORD_EXIT,
	PD_RECORD_THROTTLE,
	PD_RECORD_UNTHROTTLE,
	PD_RECORD_FORK,
	PD_RECORD_READ,
	PD_RECORD_SAMPLE,
	PD_RECORD_MMAP2,
	PD_RECORD_AUX,
	PD_RECORD_ITRACE_START,
	PD_RECORD_LOST_SAMPLES,
	PD_RECORD_SWITCH,
	PD_RECORD_SWITCH_CPU_WIDE,
	PD_RECORD_NAMESPACES,
	PD_RECORD_KSYMBOL,
	PD_RECORD_BPF_EVENT,
	PD_RECORD_CGROUP,
	PD_RECORD_TEXT_POKE,
	PD_RECORD_AUX_OUTPUT_HW_ID,
	PD_RECORD_CALLCHAIN_DEFERRED,

	/* From here on the recorder writes them, not the kernel, and they have no sample_id. */
	PD_RECORD_FIRST_USER = 64,
	PD_RECORD_ATTR = PD_RECORD_FIRST_USER,
	PD_RECORD_EVENT_TYPE,
	PD_RECORD_TRACING_DATA,
	PD_RECORD_BUILD_ID,
	PD_RECORD_FINISHED_ROUND,
	PD_RECORD_ID_INDEX,
	PD_RECORD_AUXTRACE_INFO,
	PD_RECORD_AUXTRACE,
	PD_RECORD_AUXTRACE_ERROR,
	PD_RECORD_THREAD_MAP,
	PD_RECORD_CPU_MAP,
	PD_RECORD_STAT_CONFIG,
	PD_RECORD_STAT,
	PD_RECORD_STAT_ROUND,
	PD_RECORD_EVENT_UPDATE,
	PD_RECORD_TIME_CONV,
	PD_RECORD_FEATURE,
	PD_RECORD_COMPRESSED,
	PD_RECORD_FINISHED_INIT,
	PD_RECORD_COMPRESSED2,
	PD_RECORD_BPF_METADATA,
	PD_RECORD_SCHEDSTAT_CPU,
	PD_RECORD_SCHEDSTAT_DOMAIN,

	/* simpleperf's, whose misc is the upper half of their size. */
	PD_RECORD_FIRST_SIMPLEPERF = 32769,
	PD_RECORD_SIMPLEPERF_KERNEL_SYMBOL = PD_RECORD_FIRST_SIMPLEPERF,
	PD_RECORD_SIMPLEPERF_DSO,
	PD_RECORD_SIMPLEPERF_SYMBOL,
	PD_RECORD_SIMPLEPERF_SPLIT,
	PD_RECORD_SIMPLEPERF_SPLIT_END,
	PD_RECORD_SIMPLEPERF_EVENT_ID,
	PD_RECORD_SIMPLEPERF_CALLCHAIN,
	PD_RECORD_SIMPLEPERF_UNWINDING_RESULT,
	PD_RECORD_SIMPLEPERF_TRACING_DATA,
	PD_RECORD_SIMPLEPERF_DEBUG,
	PD_RECORD_LAST_SIMPLEPERF = PD_RECORD_SIMPLEPERF_DEBUG,
};

enum pd_cpumode {
	PD_CPUMODE_UNKNOWN,
	PD_CPUMODE_KERNEL,
	PD_CPUMODE_USER,
	PD_CPUMODE_HYPERVISOR,
	PD_CPUMODE_GUEST_KERNEL,
	PD_CPUMODE_GUEST_USER,
	PD_CPUMODE_COUNT,
};

enum pd_misc {
	PD_MISC_MMAP_DATA = 1 << 13,
	PD_MISC_COMM_EXEC = 1 << 13,
	PD_MISC_FORK_SYNTHESIZED = 1 << 13,
	PD_MISC_SWITCH_OUT = 1 << 13,
	PD_MISC_SWITCH_PREEMPTED = 1 << 14,
	PD_MISC_MMAP_BUILD_ID = 1 << 14,
	PD_MISC_LOST_TO_BPF_FILTER = 1 << 15,
};

enum pd_aux_flag {
	PD_AUX_TRUNCATED = 1 << 0,
	PD_AUX_OVERWRITE = 1 << 1,
	PD_AUX_PARTIAL = 1 << 2,
	PD_AUX_COLLISION = 1 << 3,
	PD_AUX_RAW = 1 << 8,
	PD_AUX_HAS_GAP = PD_AUX_TRUNCATED | PD_AUX_PARTIAL,
};

struct pd_event;

/* A record as it is in the file. Its bytes last until the next one is read. */
struct pd_record {
	u32 type;
	u16 misc;
	u8 order;    /* enum pd_order */
	bool opaque; /* an unknown type, or someone's private use of a known one */
	struct pd_span body;
	struct pd_span payload;	      /* the trace that follows AUXTRACE, outside its size */
	const struct pd_event *event; /* for the kernel's types */
	u64 time;		      /* or PD_NO_TIME */
	u64 offset;		      /* in the input; inside a compressed record, that record's */
	/* Of a sample, where that came in a record of its own; otherwise NULL. */
	const struct pd_words *user_chain;
};

static inline enum pd_cpumode pd_cpumode_of(u16 misc)
{
	return (misc & 7) < PD_CPUMODE_COUNT ? misc & 7 : PD_CPUMODE_UNKNOWN;
}

static inline bool pd_is_simpleperf_type(u32 type)
{
	return type >= PD_RECORD_FIRST_SIMPLEPERF && type <= PD_RECORD_LAST_SIMPLEPERF;
}

struct pd_inode {
	u32 major, minor;
	u64 number, generation;
};

struct pd_mmap {
	s32 pid, tid;
	u64 start, length, pgoff;
	struct pd_inode inode;	     /* MMAP2 has this... */
	struct pd_build_id build_id; /* ...or this */
	u32 prot, flags;
	struct pd_span path;
};

struct pd_comm {
	s32 pid, tid;
	struct pd_span name;
};

/* FORK and EXIT */
struct pd_task {
	s32 pid, ppid, tid, ptid;
	u64 time;
};

struct pd_ksymbol {
	u64 address;
	u32 length;
	u16 type, flags;
	struct pd_span name;
};

/* NAMESPACES yields the inode number of each of a task's namespaces, in this order. */
enum pd_namespace {
	PD_NAMESPACE_NET,
	PD_NAMESPACE_UTS,
	PD_NAMESPACE_IPC,
	PD_NAMESPACE_PID,
};

/* From the processor's cycle counter to perf's clock. */
struct pd_time_conv {
	u64 shift, mult, zero;
	u64 cycles, mask; /* for a counter of fewer than 64 bits, if @is_short */
	u8 is_short;
};

static inline u64 pd_time_of_cycles(const struct pd_time_conv *conv, u64 cycles)
{
	unsigned shift = conv->shift % 64;

	if (conv->is_short)
		cycles = conv->cycles + ((cycles - conv->cycles) & conv->mask);
	return conv->zero + (cycles >> shift) * conv->mult +
	       (pd_bits(cycles, 0, shift) * conv->mult >> shift);
}

struct pd_auxtrace {
	u64 size, offset, reference;
	u32 index;
	s32 tid, cpu;
};

struct pd_stat {
	u64 id;
	s32 cpu;
	u32 thread;
	u64 value, enabled, running;
};

enum pd_event_update_kind {
	PD_UPDATE_UNIT,
	PD_UPDATE_SCALE,
	PD_UPDATE_NAME,
	PD_UPDATE_CPUS,
};

struct pd_event_update {
	u64 kind, id;
	double scale;
	struct pd_span text;
};

/* What lists yield: STAT_CONFIG's {tag, value}, simpleperf's {attr index, event id}. */
struct pd_pair {
	u64 key, value;
};

struct pd_id_index_entry {
	u64 id, index;
	s64 cpu, tid;
};

/* Also what THREAD_MAP yields, by pid. */
struct pd_named_id {
	u64 id;
	struct pd_span name;
};

struct pd_record_fields {
	u16 misc;
	const struct pd_attr *event_attr;
	union {
		struct pd_mmap mmap;
		struct pd_comm comm;
		struct pd_task task;
		struct {
			u64 id, count;
		} lost; /* and LOST_SAMPLES */
		struct {
			u64 offset, size, flags;
		} aux;
		struct {
			s32 pid, tid;
		} other_task; /* ITRACE_START, SWITCH_CPU_WIDE, NAMESPACES */
		struct pd_ksymbol ksymbol;
		struct pd_named_id cgroup, event_type;
		u64 hardware_id;
		u64 cookie;	     /* CALLCHAIN_DEFERRED, which yields u64 addresses */
		struct pd_attr attr; /* yields u64 ids */
		u32 tracing_data_size;
		struct pd_build_id_entry build_id;
		u32 auxtrace_kind; /* yields u64 words */
		struct pd_auxtrace auxtrace;
		struct pd_stat stat;
		struct {
			u64 kind, time;
		} stat_round;
		struct pd_event_update event_update;
		struct pd_time_conv time_conv;
		u64 feature_id;
		struct {
			s32 pid, tid;
			u64 kind, time;
		} simpleperf_callchain; /* yields u64 addresses, then as many stack pointers */
		struct pd_span text;	/* simpleperf's kallsyms and tracing data */
	};
	struct pd_span extra; /* what lies between the known fields and the sample_id */
	bool has_sample_id;
	struct pd_sample_id sample_id;
};

struct pd_record_layout {
	const char *name;
	void (*describe)(struct pd_walk *walk, struct pd_record_fields *fields);
};

/* NULL for an unknown type. */
const struct pd_record_layout *pd_record_layout(u32 type);
const struct pd_record_layout *pd_kernel_record_layout(u32 type);
const struct pd_record_layout *pd_user_record_layout(u32 type);

/* The whole body of a record that is not opaque, sample_id included. */
void pd_describe_record(struct pd_walk *walk, const struct pd_record *record,
			struct pd_record_fields *fields);

/* Returns NULL, or the name of the field that does not fit. */
const char *pd_record_decode(const struct pd_record *record, struct pd_record_fields *fields);
/* Likewise, passing each element of the record's list to @on_element. */
const char *pd_record_decode_list(const struct pd_record *record, struct pd_record_fields *fields,
				  void (*on_element)(void *context, const void *element),
				  void *context);
