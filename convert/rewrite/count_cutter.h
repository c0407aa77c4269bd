/* Applies the filters to the records of 'perf stat record', for output that is a capture again. */
#pragma once

#include "analyze/report/counts.h"

/* It starts zeroed but for @counts.capture and the three members after it. */
struct pd_count_cutter {
	struct pd_counts counts; /* of the round that has yet to end */
	const struct pd_filter_options *options;
	bool (*pass_on)(void *context, const struct pd_record *record);
	void *context;
	struct pd_filter filter;
	struct pd_hash totals; /* struct pd_stat: the rises kept so far, by id, CPU and thread */
	struct pd_buffer body;
};

/* Passes @record on. Counts wait for their round's time, and are rebased or left out. */
bool pd_cut_counts(struct pd_count_cutter *cutter, const struct pd_record *record);
/* Likewise for the counts after the last round. */
bool pd_cut_last_counts(struct pd_count_cutter *cutter);
void pd_count_cutter_free(struct pd_count_cutter *cutter);
