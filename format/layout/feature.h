/* Header features. Their field names are the keys of "headers" in JSON output. */
#pragma once

#include "format/layout/attr.h"
#include "format/layout/build_id.h"

#define PD_FEATURE_LIMIT 256

enum pd_feature_id {
	PD_FEATURE_TRACING_DATA = 1,
	PD_FEATURE_BUILD_ID,
	PD_FEATURE_HOSTNAME,
	PD_FEATURE_OSRELEASE,
	PD_FEATURE_VERSION,
	PD_FEATURE_ARCH,
	PD_FEATURE_NRCPUS,
	PD_FEATURE_CPUDESC,
	PD_FEATURE_CPUID,
	PD_FEATURE_TOTAL_MEM,
	PD_FEATURE_CMDLINE,
	PD_FEATURE_EVENT_DESC,
	PD_FEATURE_CPU_TOPOLOGY,
	PD_FEATURE_NUMA_TOPOLOGY,
	PD_FEATURE_BRANCH_STACK,
	PD_FEATURE_PMU_MAPPINGS,
	PD_FEATURE_GROUP_DESC,
	PD_FEATURE_AUXTRACE,
	PD_FEATURE_STAT,
	PD_FEATURE_CACHE,
	PD_FEATURE_SAMPLE_TIME,
	PD_FEATURE_MEM_TOPOLOGY,
	PD_FEATURE_CLOCKID,
	PD_FEATURE_DIR_FORMAT,
	PD_FEATURE_BPF_PROG_INFO,
	PD_FEATURE_BPF_BTF,
	PD_FEATURE_COMPRESSED,
	PD_FEATURE_CPU_PMU_CAPS,
	PD_FEATURE_CLOCK_DATA,
	PD_FEATURE_HYBRID_TOPOLOGY,
	PD_FEATURE_PMU_CAPS,
	PD_FEATURE_CPU_DOMAIN_INFO,
	PD_FEATURE_E_MACHINE,
	PD_FEATURE_CLN_SIZE,
	PD_FEATURE_MEMORY_RANGES,
	PD_FEATURE_BOOT_ID,

	PD_FEATURE_SIMPLEPERF_FILE = 128,
	PD_FEATURE_SIMPLEPERF_META_INFO,
	PD_FEATURE_SIMPLEPERF_DEBUG_UNWIND,
	PD_FEATURE_SIMPLEPERF_DEBUG_UNWIND_FILE,
	PD_FEATURE_SIMPLEPERF_FILE2,
	PD_FEATURE_SIMPLEPERF_ETM_BRANCH_LIST,
	PD_FEATURE_SIMPLEPERF_INIT_MAP,

	/* Our own, far from perf's and simpleperf's. */
	PD_FEATURE_PDCONV_ORIGIN = 240,
	PD_FEATURE_PDCONV_SYMBOLS,
	PD_FEATURE_PDCONV_ANNEX, /* only wraps others, in a pipe: see container.h */
};

static inline bool pd_is_simpleperf_feature(u32 id)
{
	return id >= PD_FEATURE_SIMPLEPERF_FILE && id <= PD_FEATURE_SIMPLEPERF_INIT_MAP;
}

/* What the lists of EVENT_DESC, GROUP_DESC, PMU_MAPPINGS and simpleperf's META_INFO yield. */
struct pd_event_desc {
	struct pd_span name;
	bool has_id;
	u64 first_id;
};

struct pd_group_desc {
	struct pd_span name;
	u32 leader, members;
};

struct pd_pmu_mapping {
	u32 type;
	struct pd_span name;
};

struct pd_text_pair {
	struct pd_span key, value;
};

/* What the list of our origin feature yields. */
struct pd_repaired_register {
	u64 cpu, recorded;
};

/* Fields may be appended without a new version, which is for what an older reader must refuse. */
#define PD_ORIGIN_VERSION 2

/* Version 1 has the same fields; it only lay elsewhere in the file. */
static inline bool pd_is_known_origin_version(u32 version)
{
	return version >= 1 && version <= PD_ORIGIN_VERSION;
}

struct pd_origin_fields {
	u32 version;
	struct pd_span byte_order, damage;
	u64 date, first_sample_time;
	const struct pd_repaired_register *repaired; /* only for encoding */
	size_t repaired_count;
};

struct pd_feature_fields {
	u32 cpus_available; /* NRCPUS sets it, CPU_TOPOLOGY needs it */
	u32 cpus_online;
	bool has_dies;	     /* CPU_TOPOLOGY goes to its end */
	struct pd_span text; /* the features that are one string */
	u64 first_sample_time, last_sample_time;
	u64 wall_time, clock_time; /* CLOCK_DATA: one moment on both clocks */
	u64 directory_version;
	u32 elf_machine;
	struct pd_origin_fields origin;
	struct pd_span extra; /* what follows the known fields, if there are any */
};

struct pd_feature_layout {
	const char *name;
	/* NULL if the feature is empty, or bytes in a layout of their own. */
	void (*describe)(struct pd_walk *walk, struct pd_feature_fields *fields);
};

/* NULL for an unknown id. */
const struct pd_feature_layout *pd_feature_layout(u32 id);
/* Any feature; an unknown one is all "extra". */
void pd_describe_feature(struct pd_walk *walk, u32 id, struct pd_feature_fields *fields);
