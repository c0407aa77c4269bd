/* How a capture's CoreSight trace units were set up. arch/coresight.h fills it in. */
#pragma once

#include "format/base/job.h"

#define PD_ETM_MAX_REGISTERS 9

enum pd_etm_kind {
	PD_ETM_V3,
	PD_ETM_PTM,
	PD_ETM_V4,
	PD_ETM_ETE,
};

/* What to make of the stored TRCCONFIGR. */
enum pd_etm_verdict {
	PD_ETM_CORRECT,
	PD_ETM_FAULTY,	 /* the file has perf's option bits in its place */
	PD_ETM_REPAIRED, /* it had, before it was normalized */
	PD_ETM_UNDECIDABLE,
};

struct pd_etm {
	u64 cpu;
	enum pd_etm_kind kind;
	enum pd_etm_verdict verdict;
	u64 registers[PD_ETM_MAX_REGISTERS]; /* the first is the configuration, put right */
	size_t register_count;
	u64 recorded_config;
	size_t config_at; /* the offset of the first register in the record's body */
};

struct pd_coresight {
	bool is_present, is_snapshot;
	u64 header_version;
	u32 pmu_type;
	u64 offset; /* of its record in the input */
	PD_VECTOR(struct pd_etm) units;
	struct pd_hash hardware_ids; /* the payload of AUX_OUTPUT_HW_ID, by CPU */
};
