/* A sample in its context: what analyzers and writers work on. It lasts until the next one. */
#pragma once

#include "format/model/capture.h"
#include "format/model/data_src.h"
#include "format/model/value.h"

struct pd_branch {
	struct pd_frame from, to;
	struct pd_raw_branch raw;
};

/* The parts that cost time to work out. A consumer asks for those that it reads. */
enum pd_sample_part {
	PD_PART_SYMBOL = 1 << 0, /* of the sampled address; its dso is always known */
	PD_PART_CALLCHAIN = 1 << 1,
	PD_PART_BRANCHES = 1 << 2,
	PD_PART_DATA_ADDRESS = 1 << 3,
	PD_PART_DYNAMIC_FIELDS = 1 << 4,
	PD_ALL_PARTS = (1 << 5) - 1,
	/* The line of the sampled address even without --srcline, and so not among "all". */
	PD_PART_SOURCE_LINE = 1 << 5,
};

struct pd_sample {
	const struct pd_capture *capture;
	struct pd_raw_sample raw;
	const struct pd_event *sampled_event; /* whose record it is */
	u64 recorded;			      /* that event's sample_type */
	/* A group read gives one sample per member; only these four differ between them. */
	struct pd_event *event;
	u64 period; /* 1 if it is not known */
	bool has_period;
	size_t counter_index;

	const struct pd_name *comm;    /* or NULL */
	const struct pd_name *cpumode; /* the name of frame.cpumode */
	const struct pd_name *cgroup;  /* its path, or NULL */
	struct pd_frame frame;
	const struct pd_name *srcline;	  /* frame.source as perf shows it, "name.c:12", or NULL */
	const struct pd_frame *callchain; /* leaf first; at least the sampled address */
	size_t depth;
	/* What the stack dump gave, with its context markers: entries to follow raw.callchain. */
	struct pd_words unwound;
	const struct pd_branch *branches; /* newest first */
	size_t branch_count;
	struct pd_frame data;		       /* where raw.addr lies */
	const struct pd_memory_access *access; /* or NULL */
	/* Values for the names in sampled_event->members[], or NULL. */
	const struct pd_value *dynamic_values[PD_DYNAMIC_GROUPS];
};

/* A thread getting or leaving a CPU. */
struct pd_switch {
	struct pd_sample_id id; /* the CPU is -1 if it was not recorded */
	const struct pd_name *comm;
	bool is_out, was_preempted;
	bool is_wanted; /* it passes the filters */
};

/* The access latency, without the other parts of a weight struct. */
static inline u64 pd_sample_weight(const struct pd_sample *sample)
{
	return sample->recorded & PD_SAMPLE_WEIGHT_STRUCT ? (u32)sample->raw.weight
							  : sample->raw.weight;
}

static inline struct pd_value pd_sample_label(const struct pd_sample *sample,
					      enum pd_access_label label)
{
	return pd_name_value(sample->access ? sample->access->labels[label] : NULL);
}

/* NULL where the hardware did not say. */
const char *pd_branch_type_name(const struct pd_raw_branch *branch);
const char *pd_branch_speculation_name(const struct pd_raw_branch *branch);
const char *pd_branch_privilege_name(const struct pd_raw_branch *branch);
