/* Arm CoreSight: the metadata that a decoder needs, and the repair of what old perfs stored. */
#pragma once

#include "format/model/capture.h"

#define PD_AUXTRACE_CORESIGHT 3

enum pd_etm_option {
	PD_ETM_BRANCH_BROADCAST,
	PD_ETM_CYCACC,
	PD_ETM_CONTEXTID,
	PD_ETM_CONTEXTID2,
	PD_ETM_TIMESTAMP,
	PD_ETM_RETSTACK,
	PD_ETM_MAX_OPTIONS,
};

/* Decodes an AUXTRACE_INFO of that kind into capture->coresight, and judges each TRCCONFIGR. */
void pd_coresight_take_in(struct pd_capture *capture, const struct pd_record *record);
/* Notes the payload of an AUX_OUTPUT_HW_ID record. */
void pd_coresight_take_in_id(struct pd_capture *capture, s32 cpu, u64 hardware_id);

const char *pd_etm_kind_name(enum pd_etm_kind kind);
const char *pd_etm_register_name(const struct pd_etm *unit, size_t index);
bool pd_etm_has_option(const struct pd_etm *unit, enum pd_etm_option option);
/* Whether its timestamps are of the counter that the kernel keeps time by. */
bool pd_etm_has_kernel_time(const struct pd_etm *unit);
/* The options that its configuration turns on, by perf's names. Returns how many. */
size_t pd_etm_options(const struct pd_etm *unit, const char *names[PD_ETM_MAX_OPTIONS]);

struct pd_trace_id {
	u8 id;
	bool is_from_hardware, has_sink;
	u32 sink;
};

struct pd_trace_id pd_etm_trace_id(const struct pd_coresight *coresight, const struct pd_etm *unit);

/* "coresight", "intel_pt" and so on; "unknown" for any other kind of trace. */
const char *pd_auxtrace_kind_name(u32 kind);
