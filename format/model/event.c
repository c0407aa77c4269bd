#include "format/model/event.h"

#include <inttypes.h>
#include <stdio.h>

#define TYPE_TOOL 0xfffffffe /* newer perfs' own events, which no kernel counts */

static int position_after(u64 sample_type, u64 field, u64 earlier_fields)
{
	return sample_type & field ? (int)pd_sample_words_size(sample_type & earlier_fields) : -1;
}

int pd_dynamic_index(const struct pd_event *event, enum pd_dynamic_group group,
		     const struct pd_name *name)
{
	for (size_t i = 0; i < event->dynamic_names[group].count; i++)
		if (event->dynamic_names[group].items[i] == name)
			return (int)i;
	for (size_t i = 0; i < event->numbered_names[group].count; i++)
		if (event->numbered_names[group].items[i] == name)
			return (int)i;
	return -1;
}

void pd_event_plan(struct pd_event *event)
{
	const u64 before_time = PD_SAMPLE_IDENTIFIER | PD_SAMPLE_IP | PD_SAMPLE_TID;
	u64 type = event->attr.sample_type;
	u64 sample_id = event->attr.flags & PD_ATTR_SAMPLE_ID_ALL ? type & PD_SAMPLE_ID_FIELDS : 0;

	event->layout.attr = &event->attr;
	event->layout.branch_counters = event->attr.branch_sample_type & PD_BRANCH_COUNTERS;
	event->sample_id_size = pd_sample_words_size(sample_id);
	event->has_sized_fields = type & PD_SAMPLE_SIZED_FIELDS;
	event->words_size = pd_sample_words_size(type & PD_SAMPLE_KNOWN);
	event->callchain_from_start =
		position_after(type, PD_SAMPLE_CALLCHAIN, PD_SAMPLE_LEADING_FIELDS);
	event->time_from_start = position_after(type, PD_SAMPLE_TIME, before_time);
	if (type & PD_SAMPLE_IDENTIFIER) {
		event->id_from_start = 0;
		event->id_from_end = sample_id ? (int)sizeof(u64) : -1;
		return;
	}
	event->id_from_start =
		position_after(type, PD_SAMPLE_ID, before_time | PD_SAMPLE_TIME | PD_SAMPLE_ADDR);
	event->id_from_end = position_after(sample_id, PD_SAMPLE_ID,
					    PD_SAMPLE_ID | PD_SAMPLE_STREAM_ID | PD_SAMPLE_CPU);
}

static const char *generic_name(const struct pd_attr *attr)
{
	static const char *const hardware[] = {
		"cycles",
		"instructions",
		"cache-references",
		"cache-misses",
		"branches",
		"branch-misses",
		"bus-cycles",
		"stalled-cycles-frontend",
		"stalled-cycles-backend",
		"ref-cycles",
	};
	static const char *const software[] = {
		"cpu-clock",	    "task-clock",   "page-faults",  "context-switches",
		"cpu-migrations",   "minor-faults", "major-faults", "alignment-faults",
		"emulation-faults", "dummy",	    "bpf-output",   "cgroup-switches",
	};
	static const char *const tools[] = { NULL, "duration_time", "user_time", "system_time" };
	u32 hardware_id = (u32)attr->config; /* the upper half picks a hybrid CPU's PMU */

	if (attr->type == PD_TYPE_HARDWARE && hardware_id < PD_COUNT(hardware))
		return hardware[hardware_id];
	if (attr->type == PD_TYPE_SOFTWARE && attr->config < PD_COUNT(software))
		return software[attr->config];
	if (attr->type == TYPE_TOOL && attr->config < PD_COUNT(tools))
		return tools[attr->config];
	return NULL;
}

static bool name_cache_event(u64 config, char *name, size_t size)
{
	static const char *const caches[] = { "L1-dcache", "L1-icache", "LLC", "dTLB",
					      "iTLB",	   "branch",	"node" };
	static const char *const outcomes[][2] = {
		{ "loads", "load-misses" },
		{ "stores", "store-misses" },
		{ "prefetches", "prefetch-misses" },
	};
	u8 cache = (u8)config, operation = (u8)(config >> 8), missed = (u8)(config >> 16);

	return cache < PD_COUNT(caches) && operation < PD_COUNT(outcomes) && missed < 2 &&
	       snprintf(name, size, "%s-%s", caches[cache], outcomes[operation][missed]) > 0;
}

static void name_without_modifiers(const struct pd_attr *attr, char *name, size_t size)
{
	if (attr->type == PD_TYPE_CACHE && name_cache_event(attr->config, name, size))
		return;
	if (generic_name(attr))
		snprintf(name, size, "%s", generic_name(attr));
	else if (attr->type == PD_TYPE_RAW)
		snprintf(name, size, "raw 0x%" PRIx64, attr->config);
	else if (attr->type == PD_TYPE_BREAKPOINT)
		snprintf(name, size, "mem:0x%" PRIx64 ":%s%s%s", attr->config1,
			 attr->bp_type & 1 ? "r" : "", attr->bp_type & 2 ? "w" : "",
			 attr->bp_type & 4 ? "x" : "");
	else if (attr->type == PD_TYPE_TRACEPOINT)
		snprintf(name, size, "tracepoint %" PRIu64, attr->config);
	else
		snprintf(name, size, "type %" PRIu32 " config 0x%" PRIx64, attr->type,
			 attr->config);
}

const struct pd_name *pd_name_of_config(const struct pd_attr *attr, struct pd_job *job)
{
	u64 counted = attr->flags & PD_ATTR_EXCLUDE_ALL ? ~attr->flags : 0;
	char name[64], modifiers[8];

	name_without_modifiers(attr, name, sizeof(name));
	snprintf(modifiers, sizeof(modifiers), "%s%s%s%.*s%s",
		 counted & PD_ATTR_EXCLUDE_KERNEL ? "k" : "",
		 counted & PD_ATTR_EXCLUDE_USER ? "u" : "", counted & PD_ATTR_EXCLUDE_HV ? "h" : "",
		 (int)pd_attr_precise_ip(attr), "ppp",
		 attr->flags & PD_ATTR_EXCLUDE_HOST ? "G" : "");
	return pd_intern_format(job, "%s%s%s", name, *modifiers ? ":" : "", modifiers);
}
