/*
 * The kernel walks frames, and a function may have none of its own yet, or any more. Its caller is
 * then in the link register, which at other times holds an address that is spent.
 */
#pragma once

#include "convert/resolve/unwind/unwinder.h"

/* What to do to the addresses that follow the first of a context in a recorded callchain. */
struct pd_link_mend {
	u64 insert;		      /* before them; or 0 */
	bool drop_second, drop_third; /* counting that first one */
	bool is_in_doubt;	      /* for want of a file */
};

/* @addresses are the first three of that context, with 0 for those that it lacks. */
struct pd_link_mend pd_mend_link(struct pd_unwinder *unwinder, const struct pd_thread *thread,
				 const struct pd_raw_sample *sample, enum pd_cpumode cpumode,
				 const u64 addresses[3], size_t count);
