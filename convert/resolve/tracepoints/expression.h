/*
 * The C expressions in a tracepoint's print format. libtraceevent can evaluate them too, but it
 * trusts them, and ignores their signs and the recording machine's word size.
 */
#pragma once

#include "convert/resolve/tracepoints/plan.h"

enum pd_trace_node_kind {
	PD_NODE_UNKNOWN, /* a name or function that only the kernel knows */
	PD_NODE_NUMBER,
	PD_NODE_STRING,
	PD_NODE_FIELD,
	PD_NODE_CAST,
	PD_NODE_OPERATOR, /* of two operands; a unary one is written as such */
	PD_NODE_ELEMENT,
	PD_NODE_LENGTH,
	PD_NODE_CHOICE,
	PD_NODE_ENTRY, /* { value, "name" } */
	/* The kernel's helpers, which give text. */
	PD_NODE_FLAGS,
	PD_NODE_SYMBOLIC,
	PD_NODE_HEX,
	PD_NODE_HEX_STRING,
	PD_NODE_ARRAY,
	PD_NODE_DYNAMIC_ARRAY,
	PD_NODE_BITMASK,
	PD_NODE_CPUMASK,
};

struct pd_integer_type {
	u8 size;
	bool is_signed;
};

struct pd_trace_node {
	enum pd_trace_node_kind kind;
	struct pd_integer_type type;
	struct pd_integer_type element; /* what an index gives; of size 0 if that is not known */
	u16 height;
	u64 number; /* a constant, or an operator's characters */
	struct pd_span text;
	struct pd_tracepoint_field field;
	struct pd_trace_node *operands, *next;
};

/* What the names in a format refer to. */
struct pd_trace_scope {
	struct pd_capture *capture;
	const struct pd_event *event;
	const struct pd_tracepoint_plan *plan;
	unsigned long_size;
};

/* A sample's bytes, which must fit its format. */
struct pd_trace_record {
	struct pd_span raw;
	enum pd_order order;
	bool has_failed; /* an expression had no value */
};

/* The first of a comma-separated list, in the capture's arena. NULL if it is not understood. */
struct pd_trace_node *pd_parse_trace_expressions(const char *text,
						 const struct pd_trace_scope *scope);

/* Extended to 64 bits, as its type says. */
u64 pd_trace_number(const struct pd_trace_node *node, struct pd_trace_record *record);
/* The bytes of a field or a string. */
struct pd_span pd_trace_bytes(const struct pd_trace_node *node, struct pd_trace_record *record);
/* What is left of @node after its casts and choices. */
const struct pd_trace_node *pd_trace_chosen(const struct pd_trace_node *node,
					    struct pd_trace_record *record);

#define PD_OPERATOR(first, second) ((first) | (second) << 8)

static inline u64 pd_trace_fail(struct pd_trace_record *record)
{
	record->has_failed = true;
	return 0;
}

static inline u64 pd_as_type(u64 number, struct pd_integer_type type)
{
	if (type.size >= sizeof(u64))
		return number;
	number &= PD_BIT(8 * type.size) - 1;
	return type.is_signed ? (u64)pd_sign_extend(number, type.size) : number;
}

/* The type in which C works on operands of these two. */
static inline struct pd_integer_type pd_common_type(struct pd_integer_type first,
						    struct pd_integer_type second)
{
	u8 size = PD_MAX(PD_MAX(first.size, second.size), 4);

	return (struct pd_integer_type){ size, (first.size < size || first.is_signed) &&
						       (second.size < size || second.is_signed) };
}
