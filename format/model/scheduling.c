#include "format/model/scheduling.h"

#define SOFTWARE_CONTEXT_SWITCHES 3

enum pd_scheduling_role pd_scheduling_role(const struct pd_event *event)
{
	const char *name = event->name->text;

	if (event->attr.type == PD_TYPE_SOFTWARE && event->attr.config == SOFTWARE_CONTEXT_SWITCHES)
		return pd_fixed_period(event) == 1 ? PD_TELLS_SWITCH_STACK : PD_TELLS_NOTHING;
	if (pd_starts_with(name, "sched:sched_switch"))
		return PD_TELLS_SWITCH;
	return pd_starts_with(name, "sched:sched_waking") ||
			       pd_starts_with(name, "sched:sched_wakeup")
		       ? PD_TELLS_WAKEUP
		       : PD_TELLS_NOTHING;
}

bool pd_has_switch_records(const struct pd_header *header)
{
	pd_for_each(event, &header->events)
		if ((*event)->attr.flags & PD_ATTR_CONTEXT_SWITCH)
			return true;
	return false;
}

bool pd_has_switches(const struct pd_header *header)
{
	pd_for_each(event, &header->events)
		if (pd_scheduling_role(*event) == PD_TELLS_SWITCH)
			return true;
	return pd_has_switch_records(header);
}
