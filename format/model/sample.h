/* A sample in its context: what analyzers and writers work on. It lives in a batch. */
#pragma once

#include "format/model/capture.h"
#include "format/model/data_src.h"
#include "format/model/dso.h"

/* The parts that cost time to work out. Those that no consumer asks for stay empty. */
enum pd_sample_part {
	PD_PART_SYMBOL = 1 << 0, /* of the sampled address; its dso is always known */
	PD_PART_CALLCHAIN = 1 << 1,
	PD_PART_BRANCHES = 1 << 2,
	PD_PART_DATA_ADDRESS = 1 << 3,
	PD_PART_DYNAMIC_FIELDS = 1 << 4,
	PD_USUAL_PARTS = (1 << 5) - 1,
	PD_PART_SOURCE_LINE = 1 << 5, /* of the sampled address, even without --srcline */
	PD_PART_ALL_LINES = 1 << 6,   /* of callers and branches too */
	PD_PART_CODE = 1 << 7,	      /* the instructions around timed branches */
	PD_PART_STACK_DUMP = 1 << 8,
	PD_PART_TRACE_TEXT = 1 << 9, /* only with PD_PART_DYNAMIC_FIELDS */
};

struct pd_branch {
	struct pd_frame from, to;
	struct pd_raw_branch raw;
	u64 counters;
	/* A byte for the size of each instruction in the symbol of @from, and of @to; or NULL. */
	const struct pd_name *from_code, *to_code;
};

/* What most samples lack. Whatever was not recorded is zero. */
struct pd_sample_details {
	u64 addr, phys_addr, data_page_size, code_page_size, transaction;
	struct pd_frame data; /* where @addr lies */
	u64 weight;	      /* the access latency */
	u16 ins_lat, weight3;
	u64 recorded_data_src;
	const struct pd_memory_access *access;
	u64 cgroup_id;
	const struct pd_name *cgroup;	    /* its path */
	const struct pd_name *input, *host; /* where several inputs are merged; else the header's */

	/* The counter that the sample stands for, as it was read. */
	bool has_counter;
	u8 read_format;
	size_t counter_index;
	u64 count, time_enabled, time_running;

	const struct pd_branch *branches; /* newest first */
	size_t branch_count;
	bool has_branch_counters, has_hw_index;
	u64 hw_index;

	struct pd_span raw, user_stack, aux;
	/* Values for the names in sampled_event->dynamic_names[]. */
	const struct pd_value *dynamic_values[PD_DYNAMIC_GROUPS];
	u8 register_abis[PD_DYNAMIC_GROUPS]; /* see struct pd_registers */
	/* A tracepoint by its print format, and the kernel's functions that this names. */
	u8 trace_frame_count;
	const struct pd_frame *trace_frames;
	struct pd_span trace_text;
};

extern const struct pd_sample_details pd_no_details;

struct pd_sample {
	struct pd_sample_id id;
	u64 elapsed; /* since the capture's first sample; negative if it is out of order */
	struct pd_frame frame;
	const struct pd_name *comm; /* or NULL */
	/* A group read gives one sample for each member, all from the record of @sampled_event. */
	const struct pd_event *event, *sampled_event;
	u64 period;				 /* 1 if it is not known */
	u32 recorded;				 /* enum pd_sample_type */
	u32 depth;				 /* of pd_callchain() */
	const struct pd_frame *frames;		 /* NULL where the callchain is just @frame */
	const struct pd_sample_details *details; /* never NULL */
};

/* A time off the CPU, in nanoseconds. */
struct pd_wait {
	u64 length;
	u64 for_cpu;	   /* the part of it in which the thread could have run */
	bool lacks_wakeup; /* so that part is not known */
};

/* A thread leaving its CPU. */
struct pd_switch {
	struct pd_sample_id id; /* the CPU is -1 if it was not recorded */
	const struct pd_name *comm;
	u64 since;	     /* when it got the CPU; PD_NO_TIME if unknown or filtered out */
	struct pd_wait wait; /* before that */
	bool is_wanted;	     /* it passes the filters */
	bool was_preempted, is_exit;
	bool is_at_end; /* it was still running, or waiting, when the capture ended */
};

/* Leaf first; at least the sampled address, if that was recorded. */
static inline const struct pd_frame *pd_callchain(const struct pd_sample *sample)
{
	return sample->frames ? sample->frames : &sample->frame;
}

/* @code is that of a branch's end, and otherwise NULL. */
typedef void pd_frame_visitor(void *context, const struct pd_frame *frame,
			      const struct pd_name *code);

/* Visits every address that @sample names: its own, its data's, its callers', and so on. */
static PD_ALWAYS_INLINE void pd_visit_frames(const struct pd_sample *sample,
					     pd_frame_visitor *visit, void *context)
{
	const struct pd_sample_details *details = sample->details;

	visit(context, &sample->frame, NULL);
	visit(context, &details->data, NULL);
	for (size_t i = 0; i < sample->depth; i++)
		visit(context, &pd_callchain(sample)[i], NULL);
	for (size_t i = 0; i < details->trace_frame_count; i++)
		visit(context, &details->trace_frames[i], NULL);
	for (size_t i = 0; i < details->branch_count; i++) {
		visit(context, &details->branches[i].from, details->branches[i].from_code);
		visit(context, &details->branches[i].to, details->branches[i].to_code);
	}
}

/* A sample from before the first counts as being at the start. */
static inline u64 pd_elapsed(const struct pd_sample *sample)
{
	return sample->elapsed > sample->id.time ? 0 : sample->elapsed;
}

static inline bool pd_has_period(const struct pd_sample *sample)
{
	return (sample->recorded & PD_SAMPLE_PERIOD) || pd_fixed_period(sample->sampled_event);
}

/* Whose a sample is; -1 for what was not recorded. */
static inline struct pd_sample_id pd_sample_task(const struct pd_sample *sample)
{
	struct pd_sample_id id = sample->id;

	if (!(sample->recorded & PD_SAMPLE_TID))
		id.pid = id.tid = -1;
	if (!(sample->recorded & PD_SAMPLE_CPU))
		id.cpu = -1;
	return id;
}

/* Whether every field that is PD_OF_TASK has one value for both, in one batch. */
static inline bool pd_is_same_task(const struct pd_sample *first, const struct pd_sample *second)
{
	return first->id.tid == second->id.tid && first->id.cpu == second->id.cpu &&
	       first->id.pid == second->id.pid && first->frame.cpumode == second->frame.cpumode &&
	       first->event == second->event && first->comm == second->comm &&
	       first->recorded == second->recorded;
}

/* A place in a cache of @size for its event, thread, CPU and mode, and for @salt. */
static inline u32 pd_task_slot(const struct pd_sample *sample, u32 salt, u32 size)
{
	u32 mixed = ((u32)sample->id.tid ^ (u32)sample->id.cpu << 20 ^ sample->event->index << 14) +
		    salt + sample->frame.cpumode * 509U;

	return mixed * 0x9e3779b1 / (UINT32_MAX / size + 1);
}

/* The tracepoint field or register called @name; absent if the sample has none. */
struct pd_value pd_dynamic_value(const struct pd_sample *sample, enum pd_dynamic_group group,
				 const struct pd_name *name);

/* NULL where the hardware did not say. */
const char *pd_branch_type_name(const struct pd_raw_branch *branch);
const char *pd_branch_speculation_name(const struct pd_raw_branch *branch);
const char *pd_branch_privilege_name(const struct pd_raw_branch *branch);
