/* Faults of single records, counted in file order. */
#pragma once

#include "format/model/capture.h"

enum pd_record_fault {
	PD_FAULT_BACKWARDS, /* older than the last of its thread on its CPU */
	PD_FAULT_LATE,	    /* older than the round markers before it allow */
	PD_FAULT_STRAY_ID,
	PD_FAULT_SURPLUS, /* a sample that is longer than its fields */
	PD_FAULT_LOST,
	PD_FAULT_THROTTLED,
	PD_FAULT_TRACE_GAP,
	PD_FAULT_UNKNOWN,
	PD_FAULT_COUNT,
};

struct pd_fault_count {
	u64 count;
	u64 offset, detail; /* of the first: an id, a type or a time */
};

/* It starts zeroed. */
struct pd_record_faults {
	struct pd_fault_count faults[PD_FAULT_COUNT];
	struct pd_hash last_times;  /* by buffer and thread */
	struct pd_hash map_offsets; /* of the first mapping of a path, by its name's id */
	u64 newest_time, newest_at_last_round, released_until;
	struct pd_raw_sample sample;
};

bool pd_check_record(struct pd_record_faults *found, struct pd_capture *capture,
		     const struct pd_record *record);
void pd_record_faults_free(struct pd_record_faults *found);
