/* CPU numbers are sparse, so all that is done per CPU goes through the kernel's own list. */
#pragma once

#include "format/base/job.h"

struct pd_cpus {
	PD_VECTOR(int) chosen; /* ascending */
	u32 online, available; /* how many there are, and one more than the highest number */
};

/* Chooses those of the online CPUs that are in the list @wanted, or all if that is NULL. */
bool pd_choose_cpus(struct pd_cpus *cpus, const char *online_path, const char *wanted,
		    struct pd_job *job);
