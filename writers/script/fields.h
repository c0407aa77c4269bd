/* Which of perf script's fields each event prints. */
#pragma once

#include "writers/writer.h"

enum pd_script_field {
	PD_SCRIPT_COMM = 1 << 0,
	PD_SCRIPT_PID = 1 << 1,
	PD_SCRIPT_TID = 1 << 2,
	PD_SCRIPT_CPU = 1 << 3,
	PD_SCRIPT_MISC = 1 << 4,
	PD_SCRIPT_TOD = 1 << 5,
	PD_SCRIPT_TIME = 1 << 6,
	PD_SCRIPT_PERIOD = 1 << 7,
	PD_SCRIPT_EVENT = 1 << 8,
	PD_SCRIPT_IP = 1 << 9,
	PD_SCRIPT_SYM = 1 << 10,
	PD_SCRIPT_SYMOFF = 1 << 11,
	PD_SCRIPT_DSO = 1 << 12,
	PD_SCRIPT_DSOFF = 1 << 13,
	PD_SCRIPT_SRCLINE = 1 << 14,
	/* Between the event's name and the sampled address. */
	PD_SCRIPT_TRACE = 1 << 15,
	PD_SCRIPT_ADDR = 1 << 16,
	PD_SCRIPT_DATA_SRC = 1 << 17,
	PD_SCRIPT_WEIGHT = 1 << 18,
	PD_SCRIPT_INS_LAT = 1 << 19,
	PD_SCRIPT_RETIRE_LAT = 1 << 20,
	PD_SCRIPT_CGROUP = 1 << 21,
	PD_SCRIPT_BEFORE_IP = (1 << 22) - PD_SCRIPT_TRACE,
	/* After that address. */
	PD_SCRIPT_TARGET = 1 << 22, /* "addr", for an event that samples every branch */
	PD_SCRIPT_IREGS = 1 << 23,
	PD_SCRIPT_UREGS = 1 << 24,
	PD_SCRIPT_BRSTACK = 1 << 25,
	PD_SCRIPT_BRSTACKSYM = 1 << 26,
	PD_SCRIPT_BRSTACKOFF = 1 << 27,
	PD_SCRIPT_PHYS_ADDR = 1 << 28,
	PD_SCRIPT_DATA_PAGE_SIZE = 1 << 29,
	PD_SCRIPT_CODE_PAGE_SIZE = 1 << 30,
	PD_SCRIPT_AFTER_IP = PD_SCRIPT_CODE_PAGE_SIZE - PD_SCRIPT_TARGET + PD_SCRIPT_CODE_PAGE_SIZE,
};

/* perf's types of event, and one for all others. */
#define PD_SCRIPT_TYPES 7

/* What --fields says, by type of event. */
struct pd_script_choice {
	u32 fields[PD_SCRIPT_TYPES];
	bool is_chosen[PD_SCRIPT_TYPES];
	u32 named; /* all that it asks for */
};

/* @list may be NULL. */
bool pd_parse_script_fields(struct pd_script_choice *choice, const char *list, struct pd_job *job);
/* Refuses a field that was asked for and that no event has. */
bool pd_check_script_fields(const struct pd_script_choice *choice,
			    const struct pd_capture *capture);
u32 pd_script_fields_of(const struct pd_script_choice *choice, const struct pd_event *event);
/* Of enum pd_sample_part. */
unsigned pd_script_parts(const struct pd_script_choice *choice);
