/* What a capture's events tell of the scheduler. */
#pragma once

#include "format/model/header.h"

enum pd_scheduling_role {
	PD_TELLS_NOTHING,
	PD_TELLS_SWITCH,       /* sched_switch */
	PD_TELLS_SWITCH_STACK, /* a software event that samples every context switch */
	PD_TELLS_WAKEUP,
};

enum pd_scheduling_role pd_scheduling_role(const struct pd_event *event);
bool pd_has_switch_records(const struct pd_header *header);
/* Whether it tells when threads leave their CPUs, in either way. */
bool pd_has_switches(const struct pd_header *header);

static inline bool pd_is_switch_type(u32 type)
{
	return type == PD_RECORD_SWITCH || type == PD_RECORD_SWITCH_CPU_WIDE;
}
