/* An event's configuration, perf_event_attr, and the bits that say what its records hold. */
#pragma once

#include "format/layout/walk.h"

#define PD_ATTR_SIZE_FIRST 64
#define PD_ATTR_SIZE_PERF_6_1 128
#define PD_ATTR_SIZE_KNOWN 144

enum pd_event_type {
	PD_TYPE_HARDWARE,
	PD_TYPE_SOFTWARE,
	PD_TYPE_TRACEPOINT,
	PD_TYPE_CACHE,
	PD_TYPE_RAW,
	PD_TYPE_BREAKPOINT,
};

enum pd_sample_type {
	PD_SAMPLE_IP = 1 << 0,
	PD_SAMPLE_TID = 1 << 1,
	PD_SAMPLE_TIME = 1 << 2,
	PD_SAMPLE_ADDR = 1 << 3,
	PD_SAMPLE_READ = 1 << 4,
	PD_SAMPLE_CALLCHAIN = 1 << 5,
	PD_SAMPLE_ID = 1 << 6,
	PD_SAMPLE_CPU = 1 << 7,
	PD_SAMPLE_PERIOD = 1 << 8,
	PD_SAMPLE_STREAM_ID = 1 << 9,
	PD_SAMPLE_RAW = 1 << 10,
	PD_SAMPLE_BRANCH_STACK = 1 << 11,
	PD_SAMPLE_REGS_USER = 1 << 12,
	PD_SAMPLE_STACK_USER = 1 << 13,
	PD_SAMPLE_WEIGHT = 1 << 14,
	PD_SAMPLE_DATA_SRC = 1 << 15,
	PD_SAMPLE_IDENTIFIER = 1 << 16,
	PD_SAMPLE_TRANSACTION = 1 << 17,
	PD_SAMPLE_REGS_INTR = 1 << 18,
	PD_SAMPLE_PHYS_ADDR = 1 << 19,
	PD_SAMPLE_AUX = 1 << 20,
	PD_SAMPLE_CGROUP = 1 << 21,
	PD_SAMPLE_DATA_PAGE_SIZE = 1 << 22,
	PD_SAMPLE_CODE_PAGE_SIZE = 1 << 23,
	PD_SAMPLE_WEIGHT_STRUCT = 1 << 24,

	PD_SAMPLE_KNOWN = (1 << 25) - 1,
	PD_SAMPLE_ANY_ID = PD_SAMPLE_ID | PD_SAMPLE_IDENTIFIER,
	PD_SAMPLE_ANY_WEIGHT = PD_SAMPLE_WEIGHT | PD_SAMPLE_WEIGHT_STRUCT,
	/* What sample_id_all appends to the kernel's other records. */
	PD_SAMPLE_ID_FIELDS = PD_SAMPLE_TID | PD_SAMPLE_TIME | PD_SAMPLE_ANY_ID |
			      PD_SAMPLE_STREAM_ID | PD_SAMPLE_CPU,
};

enum pd_read_format {
	PD_READ_TIME_ENABLED = 1 << 0,
	PD_READ_TIME_RUNNING = 1 << 1,
	PD_READ_ID = 1 << 2,
	PD_READ_GROUP = 1 << 3,
	PD_READ_LOST = 1 << 4,
};

enum pd_branch_sample_type {
	PD_BRANCH_ANY = 1 << 3,
	PD_BRANCH_CALL_STACK = 1 << 11,
	PD_BRANCH_HW_INDEX = 1 << 17,
	PD_BRANCH_COUNTERS = 1 << 19,
};

/* The flags that pdconv acts on. The description names them all. */
enum pd_attr_flag {
	PD_ATTR_DISABLED = 1 << 0,
	PD_ATTR_INHERIT = 1 << 1,
	PD_ATTR_EXCLUDE_USER = 1 << 4,
	PD_ATTR_EXCLUDE_KERNEL = 1 << 5,
	PD_ATTR_EXCLUDE_HV = 1 << 6,
	PD_ATTR_MMAP = 1 << 8,
	PD_ATTR_COMM = 1 << 9,
	PD_ATTR_FREQ = 1 << 10,
	PD_ATTR_ENABLE_ON_EXEC = 1 << 12,
	PD_ATTR_TASK = 1 << 13,
	PD_ATTR_MMAP_DATA = 1 << 17,
	PD_ATTR_SAMPLE_ID_ALL = 1 << 18,
	PD_ATTR_EXCLUDE_HOST = 1 << 19,
	PD_ATTR_EXCLUDE_GUEST = 1 << 20,
	PD_ATTR_EXCLUDE_CALLCHAIN_USER = 1 << 22,
	PD_ATTR_MMAP2 = 1 << 23,
	PD_ATTR_COMM_EXEC = 1 << 24,
	PD_ATTR_USE_CLOCKID = 1 << 25,
	PD_ATTR_CONTEXT_SWITCH = 1 << 26,
	PD_ATTR_WRITE_BACKWARD = 1 << 27,

	PD_ATTR_EXCLUDE_ALL = PD_ATTR_EXCLUDE_USER | PD_ATTR_EXCLUDE_KERNEL | PD_ATTR_EXCLUDE_HV,
};

#define PD_ATTR_PRECISE_ONE PD_BIT(15) /* of a number in two bits */
#define PD_ATTR_BUILD_ID PD_BIT(34)
#define PD_ATTR_DEFER_CALLCHAIN PD_BIT(38)

/* Fields past @size are zero. */
struct pd_attr {
	u32 type, size;
	u64 config;
	u64 sample_period; /* a frequency with PD_ATTR_FREQ */
	u64 sample_type, read_format, flags;
	u32 wakeup_events, bp_type;
	u64 config1, config2, branch_sample_type, sample_regs_user;
	u32 sample_stack_user;
	s32 clockid;
	u64 sample_regs_intr;
	u32 aux_watermark;
	u16 sample_max_stack;
	u32 aux_sample_size, aux_action;
	u64 sig_data, config3, config4;
	struct pd_span newer_fields; /* past PD_ATTR_SIZE_KNOWN */
};

static inline unsigned pd_attr_precise_ip(const struct pd_attr *attr)
{
	return (unsigned)pd_bits(attr->flags, 15, 2);
}

/* The attr takes @stored_size bytes or, if that is 0, as many as it says itself. */
void pd_describe_attr(struct pd_walk *walk, struct pd_attr *attr, u32 stored_size);

/* The size of the oldest version that holds every field that is set. */
u32 pd_attr_smallest_size(const struct pd_attr *attr);

/* The name of bit @bit of sample_type, or NULL. */
const char *pd_sample_type_name(unsigned bit);
