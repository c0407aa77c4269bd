/* The counts of perf's own events, such as duration_time, to which newer perfs give no id. */
#pragma once

#include "format/model/capture.h"

/* Gives a STAT record with the id 0 that of its event, in a copy of its body. */
void pd_identify_tool_count(struct pd_capture *capture, struct pd_record *record,
			    const struct pd_stat *stat);
