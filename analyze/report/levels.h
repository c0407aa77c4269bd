/* The summary of a memory report: each level's share, and how long its accesses took. */
#pragma once

#include "analyze/report/hists.h"

/* @latencies ends with pd_hists_free(). */
bool pd_levels_init(struct pd_hists *latencies, struct pd_capture *capture);
bool pd_levels_count(struct pd_hists *latencies, const struct pd_sample *samples, size_t count);
bool pd_levels_add_table(struct pd_hists *latencies, struct pd_document *document);

/* As in perf: where no latency was measured, each access still counts. */
static inline u64 pd_access_cost(const struct pd_sample *sample)
{
	return PD_MAX(sample->details->weight, 1);
}
