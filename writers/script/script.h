/*
 * The text of perf script, as perf 6.12 lays it out. Each pd_script_put function writes at @out, a
 * place in the output's room, and returns the next.
 */
#pragma once

#include "format/base/digits.h"
#include "format/model/wall_clock.h"
#include "writers/name_cache.h"
#include "writers/script/fields.h"

#define PD_SCRIPT_BLANKS "                "

/* A number that tends to come again, with its padding. */
struct pd_script_number {
	u64 value;
	size_t size; /* 0 until it is first used */
	char text[16 + PD_NUMBER_ROOM];
};

struct pd_script {
	struct pd_consumer consumer;
	const struct pd_target *target;
	struct pd_output *output;
	struct pd_script_choice choice;
	struct pd_name_cache names;
	struct pd_wall_clock clock;
	struct pd_hash comms; /* by tid, for the lines of records */
	size_t event_width, data_src_width;
	PD_VECTOR(u32) fields_by_event;
	struct pd_script_number seconds, period, ids[64], cpus[64];

	/* Of the event that was printed last. */
	const struct pd_event *event;
	u32 fields;
	bool with_callchain;
};

void pd_script_turn_to(struct pd_script *script, const struct pd_event *event);
/* From the thread's name to the time. */
char *pd_script_put_start(struct pd_script *script, char *out, const struct pd_sample_id *id,
			  const struct pd_name *comm, enum pd_cpumode cpumode);
/* What "sym", "symoff", "dso" and "dsoff" say of an address. */
char *pd_script_put_place(struct pd_script *script, char *out, const struct pd_frame *frame);
char *pd_script_put_symbol(struct pd_script *script, char *out, const struct pd_frame *frame,
			   bool with_offset);
char *pd_script_put_dso(struct pd_script *script, char *out, const struct pd_frame *frame);
char *pd_script_put_text(struct pd_script *script, char *out, struct pd_span text);

char *pd_script_put_before_ip(struct pd_script *script, char *out, const struct pd_sample *sample);
char *pd_script_put_after_ip(struct pd_script *script, char *out, const struct pd_sample *sample);
/* A consumer's hook, for --show-mmap-events. */
bool pd_script_write_record(struct pd_consumer *self, const struct pd_record *record);

/* Blanks that bring a text of @size to @width, which is at most 16. */
static inline char *pd_script_pad(char *out, size_t size, size_t width)
{
	pd_put_literal(out, PD_SCRIPT_BLANKS);
	return out + width - PD_MIN(size, width);
}

static inline char *pd_script_put_decimal(char *out, u64 number, size_t width)
{
	size_t size = (size_t)(pd_put_unsigned(out, number) - out);

	return pd_put_unsigned(pd_script_pad(out, size, width), number);
}

static inline char *pd_script_put_address(char *out, u64 address)
{
	size_t size = 16 - (size_t)__builtin_clzll(address | 1) / 4;

	return pd_put_hex_digits(pd_script_pad(out, size, 16), address);
}

static inline char *pd_script_put_name(struct pd_script *script, char *out,
				       const struct pd_name *name)
{
	return pd_put_escaped(script->output, out, pd_escaped(&script->names, name));
}
