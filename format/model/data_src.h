/* data_src: where a memory access was served, and how. */
#pragma once

#include "format/base/job.h"

enum pd_data_src_layout {
	PD_DATA_SRC_DETECT,
	PD_DATA_SRC_CANONICAL,
	PD_DATA_SRC_MIRRORED, /* filled in through the pre-2017 union on a big-endian machine */
};

enum pd_access_label {
	PD_ACCESS_OP,
	PD_ACCESS_MEM,
	PD_ACCESS_SNOOP,
	PD_ACCESS_TLB,
	PD_ACCESS_LOCKED,
	PD_ACCESS_BLOCKED,
	PD_ACCESS_REGION, /* NULL unless the hardware named one */
	PD_ACCESS_LABEL_COUNT,
};

/* A canonical value, in perf 6.12's words. */
struct pd_memory_access {
	u64 raw;
	const struct pd_name *labels[PD_ACCESS_LABEL_COUNT];
};

extern const char *const pd_access_label_names[PD_ACCESS_LABEL_COUNT];

bool pd_data_src_is_mirrored(u64 value, enum pd_data_src_layout layout);
u64 pd_data_src_unmirror(u64 value);
bool pd_data_src_decode(u64 canonical, struct pd_memory_access *access, struct pd_job *job);

/* Whether another core held the line modified: the sign of true or false sharing. */
static inline bool pd_data_src_is_hitm(u64 canonical)
{
	return canonical & PD_BIT(23);
}
