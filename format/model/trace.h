/* What became of a capture's hardware trace. The resolver fills it in. */
#pragma once

#include "format/base/types.h"

/* Why a part of the traced execution is unknown. */
enum pd_gap {
	PD_GAP_OVERFLOW,  /* the trace unit could not keep up */
	PD_GAP_TRUNCATED, /* the kernel's buffer filled */
	PD_GAP_UNSAVED,	  /* the kernel announced trace that the capture does not hold */
	PD_GAP_COLLISION, /* SPE was still busy with the previous operation */
	PD_GAP_NO_CODE,
	PD_GAP_NO_THREAD,
	PD_GAP_UNDECODABLE,
	PD_GAP_CAUSES,
};

struct pd_trace_counts {
	const char *title; /* such as "Intel PT"; NULL unless the capture holds trace data */
	bool is_decoded;
	const char *why_undecoded; /* with advice: why it is not, or why nothing came of it */
	u64 bytes;
	u64 gaps[PD_GAP_CAUSES];
};

static inline u64 pd_trace_gaps(const struct pd_trace_counts *trace)
{
	u64 sum = 0;

	for (size_t i = 0; i < PD_GAP_CAUSES; i++)
		sum += trace->gaps[i];
	return sum;
}

static inline const char *pd_gap_name(enum pd_gap cause)
{
	static const char *const names[PD_GAP_CAUSES] = {
		"overflow", "truncated", "unsaved",	"collision",
		"no_code",  "no_thread", "undecodable",
	};

	return names[cause];
}
