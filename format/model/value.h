/* One typed value: a field of a sample, or a cell of a table. */
#pragma once

#include "format/base/job.h"

enum pd_value_kind {
	PD_ABSENT,
	PD_UNSIGNED,
	PD_SIGNED,
	PD_HEX,
	PD_SECONDS, /* held in nanoseconds, as a signed number */
	PD_REAL,
	PD_BOOLEAN,
	PD_NAME,
	PD_TEXT,  /* like a name, but too passing to be worth interning */
	PD_BYTES, /* shown as hexadecimal digits */
	PD_LIST,  /* of numbers */
};

/* Small enough to be returned in registers. */
struct pd_value {
	enum pd_value_kind kind;
	u32 size; /* of text, bytes or a list */
	union {
		u64 number;
		s64 signed_number;
		double real;
		const struct pd_name *name;
		const u8 *bytes;
		const struct pd_value *elements;
	};
};

/* An unsigned number that sorts where the number with these @bits does. */
static inline u64 pd_rank_of_number(enum pd_value_kind kind, u64 bits)
{
	if (kind == PD_REAL && bits & PD_BIT(63))
		return ~bits;
	return kind == PD_REAL || kind == PD_SIGNED || kind == PD_SECONDS ? bits ^ PD_BIT(63)
									  : bits;
}

#define PD_NO_VALUE ((struct pd_value){ .kind = PD_ABSENT })

static inline struct pd_value pd_present_if(bool is_present, struct pd_value value)
{
	return is_present ? value : PD_NO_VALUE;
}

static inline struct pd_value pd_number(enum pd_value_kind kind, u64 number)
{
	return (struct pd_value){ .kind = kind, .number = number };
}

static inline struct pd_value pd_unsigned(u64 number)
{
	return pd_number(PD_UNSIGNED, number);
}

static inline struct pd_value pd_signed(s64 number)
{
	return pd_number(PD_SIGNED, (u64)number);
}

static inline struct pd_value pd_hex(u64 number)
{
	return pd_number(PD_HEX, number);
}

static inline struct pd_value pd_boolean(bool is_so)
{
	return pd_number(PD_BOOLEAN, is_so);
}

static inline struct pd_value pd_real(double real)
{
	return (struct pd_value){ .kind = PD_REAL, .real = real };
}

/* Absent for NULL. */
static inline struct pd_value pd_name_value(const struct pd_name *name)
{
	return name ? (struct pd_value){ .kind = PD_NAME, .name = name } : PD_NO_VALUE;
}

/* @kind is PD_TEXT or PD_BYTES. */
static inline struct pd_value pd_span_value(enum pd_value_kind kind, struct pd_span span)
{
	return (struct pd_value){ .kind = kind, .size = (u32)span.size, .bytes = span.data };
}

/* Absent for NULL. */
static inline struct pd_value pd_text_value(const char *text)
{
	return text ? pd_span_value(PD_TEXT, pd_span_of(text)) : PD_NO_VALUE;
}

static inline bool pd_is_number(struct pd_value value)
{
	return value.kind == PD_UNSIGNED || value.kind == PD_SIGNED || value.kind == PD_SECONDS ||
	       value.kind == PD_REAL;
}

/* The bytes of a name, a text or bytes. */
static inline struct pd_span pd_value_span(struct pd_value value)
{
	return value.kind == PD_NAME ? pd_name_span(value.name)
				     : (struct pd_span){ value.bytes, value.size };
}

/* What tells two names or numbers of one kind apart. */
static inline u64 pd_value_bits(struct pd_value value)
{
	return value.kind == PD_NAME ? (uintptr_t)value.name : value.number;
}

/* Whether both are absent, or one name or number. Texts, bytes and lists never are. */
static inline bool pd_is_same_value(struct pd_value first, struct pd_value second)
{
	return first.kind == second.kind && first.kind <= PD_NAME &&
	       pd_value_bits(first) == pd_value_bits(second);
}

struct pd_item;

/* Of a walk's number, text or bytes; absent for its other items. */
struct pd_value pd_item_value(const struct pd_item *item);

/* Appends @value as plain text: not quoted, escaped or made valid. Lists are joined by spaces. */
bool pd_append_value(struct pd_buffer *text, struct pd_value value, char decimal_point,
		     struct pd_job *job);
