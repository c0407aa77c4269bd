/* The body of a SAMPLE record, and the parts of it that other records share. */
#pragma once

#include "format/layout/attr.h"

#define PD_NO_TIME UINT64_MAX

/* Callchain entries from here up say whose addresses follow. */
#define PD_CONTEXT_FIRST ((u64)-4095)
#define PD_CONTEXT_HYPERVISOR ((u64)-32)
#define PD_CONTEXT_KERNEL ((u64)-128)
#define PD_CONTEXT_USER ((u64)-512)
#define PD_CONTEXT_USER_DEFERRED ((u64)-640) /* a cookie follows, not an address */
#define PD_CONTEXT_GUEST ((u64)-2048)
#define PD_CONTEXT_GUEST_KERNEL ((u64)-2176)
#define PD_CONTEXT_GUEST_USER ((u64)-2560)

/* The fields that come first and are one word each; most samples have no others. */
#define PD_SAMPLE_LEADING_FIELDS                                                                   \
	(PD_SAMPLE_ID_FIELDS | PD_SAMPLE_IP | PD_SAMPLE_ADDR | PD_SAMPLE_PERIOD)
/* Beside the callchain, those that are not one word each. */
#define PD_SAMPLE_SIZED_FIELDS                                                                     \
	(PD_SAMPLE_READ | PD_SAMPLE_RAW | PD_SAMPLE_BRANCH_STACK | PD_SAMPLE_REGS_USER |           \
	 PD_SAMPLE_STACK_USER | PD_SAMPLE_REGS_INTR | PD_SAMPLE_AUX)

/* In the abi word of registers: vector and predicate registers follow the others. */
#define PD_REGS_ABI_SIMD 4

/* All that decides how an event's records are laid out. */
struct pd_sample_layout {
	const struct pd_attr *attr;
	bool branch_counters; /* some member of its group asks for them */
	bool no_hw_index;     /* this sample lacks the one that its attr promises */
};

/* Who, where and when: in a sample's body, and in the sample_id of other kernel records. */
struct pd_sample_id {
	s32 pid, tid, cpu;
	u64 time, id, stream_id;
};

struct pd_registers {
	u64 abi;		/* 0: none were taken, 1: a 32-bit task, 2: a 64-bit one */
	struct pd_words values; /* one per bit of the attr's mask, lowest first */
};

struct pd_counter {
	u64 value, id, lost;
};

/* Counter values, one or a whole group's; see pd_counter_at(). */
struct pd_counters {
	u64 time_enabled, time_running;
	size_t count;
	struct pd_words words;
};

/* Its arrays point into the record. Fields that the event does not record are zero. */
struct pd_raw_sample {
	const struct pd_attr *attr;
	size_t leading_size; /* the decoder's: how many bytes of its fields have a fixed place */
	size_t later_size;   /* and how many the others take */
	struct pd_sample_id id;
	u64 ip, addr, period;
	struct pd_counters counters;
	struct pd_words callchain;
	struct pd_span raw;
	bool has_branch_hw_index;
	u64 branch_hw_index;
	struct pd_words branches; /* three words each; see pd_branch_at() */
	struct pd_words branch_counters;
	struct pd_registers regs_user, regs_intr;
	struct pd_span user_stack; /* just the part that was filled */
	size_t user_stack_room;	   /* the size of the whole dump */
	u64 weight, data_src, transaction, phys_addr, cgroup, data_page_size, code_page_size;
	struct pd_span aux;
};

struct pd_raw_branch {
	u64 from, to;
	u16 cycles;
	bool mispredicted, predicted, in_transaction, aborted;
	u8 type, speculation, new_type, privilege;
};

extern const struct pd_bitfield pd_branch_flags[];

/*
 * The one hand-tuned decoder; pd_describe_sample() is the same layout as a description.
 * @sample must start zeroed, and may then be reused. False if the body is too short.
 */
bool pd_sample_decode(struct pd_sample_layout layout, struct pd_span body, enum pd_order order,
		      struct pd_raw_sample *sample);
/* How many bytes the fields take, or SIZE_MAX if @body is too short for them. */
size_t pd_sample_size(struct pd_sample_layout layout, struct pd_span body, enum pd_order order);
struct pd_counter pd_counter_at(const struct pd_raw_sample *sample, size_t index);
struct pd_raw_branch pd_branch_at(const struct pd_raw_sample *sample, size_t index);

/* Inherited events count per thread under one id. 0 for the others. */
static inline u32 pd_counting_thread(const struct pd_raw_sample *sample)
{
	return sample->attr->flags & PD_ATTR_INHERIT ? (u32)sample->id.tid : 0;
}

static inline size_t pd_branch_count(const struct pd_raw_sample *sample)
{
	return sample->branches.count / 3;
}

/* Capped, so that the product cannot wrap round to what a record could hold. */
static inline u64 pd_simd_words(u64 registers, u64 words_each)
{
	return PD_MIN(registers, UINT16_MAX) * PD_MIN(words_each, UINT16_MAX);
}

void pd_describe_sample(struct pd_walk *walk, struct pd_sample_layout layout);
void pd_describe_counters(struct pd_walk *walk, u64 read_format);
void pd_describe_sample_id(struct pd_walk *walk, u64 sample_type, struct pd_sample_id *id);

/* How many bytes the fields in @sample_type take, if each is one word. */
static inline size_t pd_sample_words_size(u64 sample_type)
{
	return sizeof(u64) * pd_count_bits(sample_type);
}
