/*
 * In a sample of an inherited group, each thread reads counters of its own under one id. perf takes
 * them for a single counter, and reports nonsense, so they are added up into one that only rises.
 */
#pragma once

#include "format/model/capture.h"

/* It starts zeroed. */
struct pd_counter_totals {
	struct pd_hash by_thread, by_id;
	struct pd_raw_sample sample;
};

/* Rewrites the counters in @body, which is that of the sample @record. */
bool pd_total_counters(struct pd_counter_totals *totals, const struct pd_record *record, u8 *body,
		       struct pd_job *job);
void pd_counter_totals_free(struct pd_counter_totals *totals);
