/* An event: one thing that was counted or sampled, on any number of CPUs and threads. */
#pragma once

#include "format/base/job.h"
#include "format/layout/record.h"

#define PD_OFF_CPU_EVENT "offcpu-time"
#define PD_SOFTWARE_BPF_OUTPUT 10

/* Where an event's name came from; a later one overrules an earlier one. */
enum pd_name_source {
	PD_NAMED_BY_CONFIG,
	PD_NAMED_BY_TYPE_TABLE,
	PD_NAMED_BY_TRACEPOINT_FORMAT,
	PD_NAMED_BY_RECORDER,
};

/* The parts of a sample whose members differ from event to event. */
enum pd_dynamic_group {
	PD_TRACEPOINT_FIELDS,
	PD_USER_REGISTERS,
	PD_INTERRUPT_REGISTERS,
	PD_DYNAMIC_GROUPS,
};

struct pd_event {
	const struct pd_header *header;
	u32 index;
	struct pd_attr attr;
	PD_VECTOR(u64) ids;
	const struct pd_name *name;
	enum pd_name_source name_source;
	const struct pd_name *unit;    /* or NULL */
	double scale;		       /* of its counts to that unit; 0 if not given */
	const struct pd_event *leader; /* of its group, or NULL */

	bool is_replaced; /* it recorded a hardware trace, which is decoded */
	bool is_decoded;  /* its samples come from a hardware trace, and have no records */
	bool is_traced;	  /* each is a block that ran, so their periods add up to the whole */

	struct pd_sample_layout layout;
	/* Byte positions, or -1. In a sample they count from the start, else back from the end. */
	int id_from_start, time_from_start, callchain_from_start, id_from_end;
	size_t sample_id_size;
	/* Without sized fields, a sample takes this many bytes, and a word for each frame. */
	size_t words_size;
	bool has_sized_fields;

	/* The resolver sets them before the first sample of the event. */
	PD_VECTOR(const struct pd_name *) dynamic_names[PD_DYNAMIC_GROUPS];
	/* A register also goes by its number, as in "reg8", whether or not its name is known. */
	PD_VECTOR(const struct pd_name *) numbered_names[PD_DYNAMIC_GROUPS];
};

/* Works out the layout and positions from the attr. */
void pd_event_plan(struct pd_event *event);
/* The place of a tracepoint field or register among the event's values, or -1. */
int pd_dynamic_index(const struct pd_event *event, enum pd_dynamic_group group,
		     const struct pd_name *name);
/* perf's name for what @attr configures. */
const struct pd_name *pd_name_of_config(const struct pd_attr *attr, struct pd_job *job);

/* Whether its samples carry counter values that each stand for a sample of their own event. */
static inline bool pd_event_samples_counters(const struct pd_event *event)
{
	return (event->attr.sample_type & PD_SAMPLE_READ) && (event->attr.read_format & PD_READ_ID);
}

/* Without sample_id_all, maps and names have no times, and only file order keeps them in place. */
static inline bool pd_has_place_in_time(const struct pd_record *record)
{
	return record->time && record->time != PD_NO_TIME && record->event->sample_id_size;
}

/* Whether each of its samples is a wait, with the stack that began it. */
static inline bool pd_event_is_off_cpu(const struct pd_event *event)
{
	return event->attr.type == PD_TYPE_SOFTWARE &&
	       event->attr.config == PD_SOFTWARE_BPF_OUTPUT &&
	       !strcmp(event->name->text, PD_OFF_CPU_EVENT);
}

/* Whether its periods are nanoseconds: cpu-clock, task-clock and offcpu-time. */
static inline bool pd_event_counts_time(const struct pd_event *event)
{
	return (event->attr.type == PD_TYPE_SOFTWARE && event->attr.config <= 1) ||
	       pd_event_is_off_cpu(event);
}

/* The fields of its samples once they are resolved, as sample_type bits. */
static inline u64 pd_event_fields(const struct pd_event *event)
{
	u64 type = event->attr.sample_type;

	/* Newer perfs pack the real sample into the raw data. */
	if ((type & PD_SAMPLE_RAW) && pd_event_is_off_cpu(event))
		return (type & ~(u64)PD_SAMPLE_RAW) | PD_SAMPLE_IP | PD_SAMPLE_TID |
		       PD_SAMPLE_PERIOD | PD_SAMPLE_CALLCHAIN;
	return type;
}

/* The period of all its samples, or 0 if that varies. */
static inline u64 pd_fixed_period(const struct pd_event *event)
{
	return event->attr.flags & PD_ATTR_FREQ ? 0 : event->attr.sample_period;
}
