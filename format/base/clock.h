/* Times as nanoseconds. */
#pragma once

#include "format/base/types.h"

#include <time.h>

static inline u64 pd_nanoseconds(struct timespec time)
{
	return (u64)time.tv_sec * PD_NS_PER_SECOND + (u64)time.tv_nsec;
}

static inline u64 pd_now(clockid_t clock)
{
	struct timespec time = { 0 };

	clock_gettime(clock, &time);
	return pd_nanoseconds(time);
}
