/* CPU numbers are sparse, so all that is done per CPU goes through the kernel's own list. */
#pragma once

#include "format/base/memory.h"

/* Goes through a list such as "0,2,4-7". It starts zeroed but for @rest. */
struct pd_cpu_iterator {
	const char *rest;
	u64 next, end;
	bool is_malformed;
};

/* False at the end, or where the list is malformed. */
bool pd_next_cpu(struct pd_cpu_iterator *iterator, int *cpu);

struct pd_cpus {
	PD_VECTOR(int) chosen; /* ascending */
	u32 online, available; /* how many there are, and one more than the highest number */
};

/* Chooses those of the online CPUs that are in the list @wanted, or all if that is NULL. */
bool pd_choose_cpus(struct pd_cpus *cpus, const char *online_path, const char *wanted,
		    struct pd_error *error);
