/* The clock that stamps samples, which no system call reads and which drifts from the others. */
#pragma once

#include "format/layout/attr.h"

/* The time that a sample of an event like @recorded would get now; 0 if the kernel will not say. */
u64 pd_read_perf_clock(const struct pd_attr *recorded);
