/* How far a user stack that the kernel did not walk could be followed. */
#pragma once

#include "format/base/types.h"

enum pd_stack_end {
	PD_STACK_COMPLETE,
	PD_STACK_NO_DUMP,
	PD_STACK_DUMP_TOO_SHORT,
	PD_STACK_NO_FILE,
	PD_STACK_NO_RULE,
	PD_STACK_BAD_RULE,
	PD_STACK_NO_REGISTER,
	PD_STACK_UNMAPPED,
	PD_STACK_UNKNOWN_ARCH,
	PD_STACK_NO_DEFERRED,
	PD_STACK_RETURNED,
	PD_STACK_NO_ARCH,
	PD_STACK_END_COUNT,
};

/* Of the stacks that were unwound or deferred. */
struct pd_stack_counts {
	u64 ends[PD_STACK_END_COUNT];
	u64 by_frame_pointer; /* went on through code that has no call frame information */
};

/* A word for programs, and a phrase for people. */
const char *pd_stack_end_name(enum pd_stack_end end);
const char *pd_stack_end_text(enum pd_stack_end end);
