/* What --itrace asks for. Its letters are perf's. */
#pragma once

#include "format/base/job.h"

#define PD_MAX_TRACE_DEPTH 1024 /* of callchains, and of last branches */

struct pd_itrace_options {
	const char *spec; /* NULL without --itrace, and empty if that has no SPEC */
	bool is_off;
	bool for_branches; /* it is for a report of them */
};

enum pd_decoded_event {
	PD_DECODED_INSTRUCTIONS,
	PD_DECODED_CYCLES,
	PD_DECODED_BRANCHES,
	/* The rest are SPE's. */
	PD_DECODED_MEMORY,
	PD_DECODED_OTHER,
	PD_DECODED_L1D_ACCESS,
	PD_DECODED_L1D_MISS,
	PD_DECODED_TLB_ACCESS,
	PD_DECODED_TLB_MISS,
	PD_DECODED_LLC_ACCESS,
	PD_DECODED_LLC_MISS,
	PD_DECODED_REMOTE_ACCESS,
	PD_DECODED_EVENTS,
};

#define PD_DECODED_BIT(name) (1U << PD_DECODED_##name)

struct pd_itrace_spec {
	unsigned events; /* of PD_DECODED_BIT(); 0 for the trace's usual ones */
	u64 period;	 /* of "instructions"; 0 for a sample for each block */
	bool period_is_time;
	bool all_branches, calls, returns;
	unsigned callchain_depth, last_branches; /* 0 for none */
};

bool pd_itrace_parse(const struct pd_itrace_options *options, struct pd_itrace_spec *spec,
		     struct pd_job *job);

/* All that a job asks of a trace. */
struct pd_itrace_request {
	struct pd_itrace_options options;
	struct pd_itrace_spec spec;
	unsigned jobs;
	bool is_copy;	  /* the output keeps the trace as it is, unless --itrace is given */
	bool is_redacted; /* it is such a copy, but leaves the trace out */
};
