/*
 * The fields of a sample by name. JSON's keys, CSV's columns, sort keys, filters and the library
 * all come from this one table. To add a field, give it a getter and a line in field.c.
 */
#pragma once

#include "format/model/field_text.h"

/* Where a cost arose. */
struct pd_site {
	const struct pd_sample *sample;
	const struct pd_frame *frame;	/* the sample's own, a caller's, or a branch's target */
	const struct pd_branch *branch; /* one of the sample's; NULL stands for its newest */
};

/* All that a field's value depends on. It lets a writer reuse the text of an earlier sample. */
enum pd_field_source {
	PD_OF_SAMPLE, /* anything */
	PD_OF_TASK,   /* the event, thread, thread name, CPU and mode */
	PD_OF_PERIOD,
	PD_OF_TIME, /* and it rises with the time, nanosecond for nanosecond */
	PD_OF_FRAME,
	PD_OF_BRANCH,
	PD_OF_BLOCK, /* the code that ran between the branch before and this one */
};

/* Every getter gives one flat value. A format that can nest draws these shapes its own way. */
enum pd_field_shape {
	PD_SHAPE_SCALAR,
	PD_SHAPE_CALLCHAIN,
	PD_SHAPE_BRANCHES,
	PD_SHAPE_DATA_SRC,
	PD_SHAPE_DYNAMIC, /* named members, which differ from event to event */
};

/* Where a field appears without being asked for. */
enum pd_field_use {
	PD_IN_OBJECTS = 1 << 0,	    /* JSON */
	PD_IN_COLUMNS = 1 << 1,	    /* CSV and sheets, if the capture has it */
	PD_LEADING_COLUMN = 1 << 2, /* the same, whether or not */
	PD_SOURCE_COLUMN = 1 << 3,  /* the same, with --srcline */
	PD_IF_MERGED = 1 << 4,	    /* in all of those, with several inputs */
};

/* A text that it gives lasts until the next call with that context. */
typedef struct pd_value pd_getter(struct pd_field_context *context, const struct pd_site *site);

struct pd_field {
	const char *name, *label; /* for programs, and for people */
	enum pd_value_kind type;  /* of what @get gives, unless that is absent */
	u32 recorded_by;	  /* any of these sample_type bits; 0 if every sample has it */
	pd_getter *get;
	enum pd_field_source source;
	unsigned parts; /* enum pd_sample_part */
	unsigned uses;	/* enum pd_field_use */

	/* As a sort key: whether it is the same throughout a symbol; another value, and name. */
	bool is_of_symbol;
	pd_getter *group;
	const char *key_name;
	enum pd_field_shape shape;
	enum pd_dynamic_group members;
};

/* In the order of JSON's keys; the last has a NULL name. */
extern const struct pd_field pd_fields[];

/* A field as the user chose it. */
struct pd_field_ref {
	const struct pd_field *field;
	const struct pd_name *name;   /* of its column or key */
	const struct pd_name *member; /* of a dynamic field, or a label's value; else NULL */
};

/* Takes perf's spellings too. NULL if there is none. */
const struct pd_field *pd_field_named(struct pd_span name);
/* For a field's name or "fields.NAME". The field is NULL if there is none, or after a failure. */
struct pd_field_ref pd_field_ref_named(struct pd_span name, struct pd_job *job);
/* Refuses "tod" without clock data, and a member that none of the capture's events has. */
bool pd_check_field(const struct pd_field_ref *ref, const struct pd_capture *capture);

static inline struct pd_site pd_site_of(const struct pd_sample *sample)
{
	return (struct pd_site){ .sample = sample, .frame = &sample->frame };
}

static inline bool pd_field_is_recorded(const struct pd_field *field, u64 sample_type)
{
	return !field->recorded_by || (field->recorded_by & sample_type);
}

/* Whether it has one value for all of a task's samples; see PD_OF_TASK. */
static inline bool pd_field_is_of_task(const struct pd_field *field, u64 sample_type)
{
	return field->source == PD_OF_TASK ||
	       (field->source == PD_OF_PERIOD && !(sample_type & PD_SAMPLE_PERIOD));
}

static inline struct pd_value pd_field_value(const struct pd_field_ref *ref,
					     struct pd_field_context *context,
					     const struct pd_site *site)
{
	/* Without a recorded callchain, the sampled address stands for one. */
	if (!pd_field_is_recorded(ref->field, site->sample->recorded) &&
	    ref->field->shape != PD_SHAPE_CALLCHAIN)
		return PD_NO_VALUE;
	if (!ref->member)
		return ref->field->get(context, site);
	if (ref->field->shape == PD_SHAPE_DYNAMIC)
		return pd_dynamic_value(site->sample, ref->field->members, ref->member);
	return pd_name_value(ref->member);
}
