#include "analyze/report/pairing.h"

#include <strings.h>

enum role {
	CYCLES,
	INSTRUCTIONS,
	NEITHER
};

/* perf sets exclude_guest and exclude_hv by itself, and not alike for "cycles" and "cycles:pp". */
#define MAIN_MODIFIERS (PD_ATTR_EXCLUDE_USER | PD_ATTR_EXCLUDE_KERNEL | PD_ATTR_EXCLUDE_HOST)
#define ALL_MODIFIERS (MAIN_MODIFIERS | PD_ATTR_EXCLUDE_HV | PD_ATTR_EXCLUDE_GUEST)

/* Takes "pmu/name/", "pmu/name,term=1/", "name/term=1/", "name [pmu]" and "name:u". */
static bool is_named(const struct pd_event *event, const char *wanted)
{
	const char *name = event->name->text, *slash = strchr(name, '/');
	size_t length = strlen(wanted);

	return (!strncasecmp(name, wanted, length) && strchr(":/ ", name[length])) ||
	       (slash && !strncasecmp(slash + 1, wanted, length) &&
		strchr(",/", slash[1 + length]));
}

static enum role role_of(const struct pd_event *event)
{
	static const char *const names[][7] = {
		[CYCLES] = { "cycles", "cpu-cycles", "cpu_cycles", "cpu_clk_unhalted.thread",
			     "cpu_clk_unhalted.thread_p", "cpu_clk_unhalted.core",
			     "ls_not_halted_cyc" },
		[INSTRUCTIONS] = { "instructions", "inst_retired", "inst_retired.any",
				   "inst_retired.any_p", "inst_retired.prec_dist", "ex_ret_instr" },
	};

	if (event->attr.type == PD_TYPE_HARDWARE)
		return (u32)event->attr.config < NEITHER ? (u32)event->attr.config : NEITHER;
	for (enum role role = CYCLES; role < NEITHER; role++)
		for (size_t i = 0; i < PD_COUNT(names[role]) && names[role][i]; i++)
			if (is_named(event, names[role][i]))
				return role;
	return NEITHER;
}

/* A generic event has its PMU in the upper half of its config, or is on the core's, "raw". */
static u32 pmu_of(const struct pd_attr *attr)
{
	if (attr->type != PD_TYPE_HARDWARE)
		return attr->type;
	return attr->config >> 32 ? (u32)(attr->config >> 32) : PD_TYPE_RAW;
}

struct likeness {
	u64 modifiers;
	bool same_group;
};

/* Each event waits for the next of the other role that is like it. */
static bool pair_by(const struct pd_capture *capture, struct likeness likeness,
		    struct pd_ipc_pair *pairs)
{
	PD_SCOPED(pd_hash_free) struct pd_hash waiting = { 0 };

	pd_for_each(item, &capture->header.events) {
		struct pd_event *event = *item;
		enum role role = role_of(event);
		u64 group = likeness.same_group && event->leader ? event->leader->index + 1 : 0;

		if (role == NEITHER || pairs[event->index].cycles)
			continue;
		struct pd_hash_entry *entry = pd_hash_add(
			&waiting,
			event->is_decoded ? UINT64_MAX : group << 32 | pmu_of(&event->attr),
			event->attr.flags & likeness.modifiers, capture->job);

		if (!entry)
			return false;
		const struct pd_event *other = entry->pointer;

		if (!other) {
			entry->pointer = event;
		} else if (role_of(other) != role) {
			pairs[event->index] = pairs[other->index] =
				role == CYCLES ? (struct pd_ipc_pair){ event, other }
					       : (struct pd_ipc_pair){ other, event };
			entry->pointer = NULL;
		}
	}
	return true;
}

struct pd_ipc_pair *pd_pair_ipc_events(const struct pd_capture *capture)
{
	static const struct likeness closest_first[] = {
		{ ALL_MODIFIERS, true },
		{ MAIN_MODIFIERS, true },
		{ ALL_MODIFIERS, false },
		{ MAIN_MODIFIERS, false },
	};
	struct pd_ipc_pair *pairs =
		pd_alloc(capture->header.events.count, sizeof(*pairs), capture->job);

	for (size_t i = 0; pairs && i < PD_COUNT(closest_first); i++) {
		if (!pair_by(capture, closest_first[i], pairs)) {
			pd_free(pairs);
			return NULL;
		}
	}
	return pairs;
}
