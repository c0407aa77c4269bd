/* The fields of a sample by name: JSON's keys, CSV's columns and the words of --fields. */
#pragma once

#include "format/model/sample.h"

/* How a field is laid out. Only a scalar has a getter; each writer draws the rest its own way. */
enum pd_field_shape {
	PD_SHAPE_SCALAR,
	PD_SHAPE_CALLCHAIN,
	PD_SHAPE_BRANCHES,
	PD_SHAPE_DATA_SRC,
	PD_SHAPE_DYNAMIC,
};

/* Where a field appears without being asked for. */
enum pd_field_use {
	PD_IN_OBJECTS = 1 << 0,	    /* JSON */
	PD_IN_COLUMNS = 1 << 1,	    /* CSV and sheets, if the capture has it */
	PD_LEADING_COLUMN = 1 << 2, /* the same, whether or not */
	PD_SOURCE_COLUMN = 1 << 3,  /* the same, with --srcline */
};

struct pd_field {
	const char *name;
	u64 recorded_by; /* any of these sample_type bits; 0 if every sample has it */
	unsigned parts;	 /* enum pd_sample_part */
	unsigned uses;	 /* enum pd_field_use */
	struct pd_value (*get)(const struct pd_sample *sample);
	enum pd_field_shape shape;
	enum pd_dynamic_group group;
};

/* In the order of JSON's keys; the last has a NULL name. */
extern const struct pd_field pd_fields[];

/* NULL if there is none. */
const struct pd_field *pd_field_named(struct pd_span name);

static inline bool pd_field_is_recorded(const struct pd_field *field, u64 sample_type)
{
	return !field->recorded_by || (field->recorded_by & sample_type);
}

static inline struct pd_value pd_field_value(const struct pd_field *field,
					     const struct pd_sample *sample)
{
	return pd_field_is_recorded(field, sample->recorded) ? field->get(sample) : PD_NO_VALUE;
}
