#include "convert/resolve/tracepoints/expression.h"

const struct pd_trace_node *pd_trace_chosen(const struct pd_trace_node *node,
					    struct pd_trace_record *record)
{
	for (;;) {
		const struct pd_trace_node *first = node->operands;

		if (node->kind == PD_NODE_CAST)
			node = first;
		else if (node->kind == PD_NODE_CHOICE)
			node = pd_trace_number(first, record) ? first->next : first->next->next;
		else
			return node;
	}
}

struct pd_span pd_trace_bytes(const struct pd_trace_node *node, struct pd_trace_record *record)
{
	struct pd_span bytes = pd_span_of("");

	node = pd_trace_chosen(node, record);
	if (node->kind == PD_NODE_STRING)
		return node->text;
	if (node->kind != PD_NODE_FIELD ||
	    !pd_locate_tracepoint_field(&node->field, record->raw, record->order, &bytes))
		pd_trace_fail(record);
	return bytes;
}

static u64 element(const struct pd_trace_node *node, const struct pd_trace_node *array, u64 index,
		   struct pd_trace_record *record)
{
	struct pd_span bytes = pd_trace_bytes(array, record);
	size_t size = node->type.size;

	if (index >= bytes.size / size)
		return pd_trace_fail(record);
	return pd_load(bytes.data + index * size, size, record->order);
}

static u64 divide(const struct pd_trace_node *node, u64 left, u64 right,
		  struct pd_trace_record *record)
{
	bool is_signed = node->type.is_signed;

	if (!right)
		return pd_trace_fail(record);
	u64 quotient = !is_signed	     ? left / right
		       : right == UINT64_MAX ? -left
					     : (u64)((s64)left / (s64)right);

	return node->number == '/' ? quotient : left - quotient * right;
}

static u64 operate(const struct pd_trace_node *node, struct pd_trace_record *record)
{
	const struct pd_trace_node *first = node->operands, *second = first->next;
	u64 left = pd_trace_number(first, record);

	if (node->number == PD_OPERATOR('&', '&'))
		return left && pd_trace_number(second, record);
	if (node->number == PD_OPERATOR('|', '|'))
		return left || pd_trace_number(second, record);
	u64 right = pd_trace_number(second, record);

	if (node->number == PD_OPERATOR('<', '<'))
		return left << right % 64;
	if (node->number == PD_OPERATOR('>', '>'))
		return node->type.is_signed ? (u64)((s64)left >> right % 64) : left >> right % 64;
	struct pd_integer_type type = pd_common_type(first->type, second->type);

	left = pd_as_type(left, type);
	right = pd_as_type(right, type);
	bool is_less = type.is_signed ? (s64)left < (s64)right : left < right;

	/* clang-format off */
	switch (node->number) {
	case '+': return left + right;
	case '-': return left - right;
	case '*': return left * right;
	case '&': return left & right;
	case '|': return left | right;
	case '^': return left ^ right;
	case '<': return is_less;
	case '>': return !is_less && left != right;
	case PD_OPERATOR('<', '='): return is_less || left == right;
	case PD_OPERATOR('>', '='): return !is_less;
	case PD_OPERATOR('=', '='): return left == right;
	case PD_OPERATOR('!', '='): return left != right;
	default: return divide(node, left, right, record);
	}
	/* clang-format on */
}

static u64 bits_of(const struct pd_trace_node *node, struct pd_trace_record *record)
{
	const struct pd_trace_node *first = node->operands;

	switch (node->kind) {
	case PD_NODE_NUMBER:
		return node->number;
	case PD_NODE_FIELD:
		return pd_is_scalar_field(&node->field) ? element(node, node, 0, record)
							: pd_trace_fail(record);
	case PD_NODE_ELEMENT:
		return element(node, first, pd_trace_number(first->next, record), record);
	case PD_NODE_LENGTH:
		return pd_trace_bytes(first, record).size;
	case PD_NODE_CAST:
		return pd_trace_number(first, record);
	case PD_NODE_CHOICE:
		return pd_trace_number(
			pd_trace_number(first, record) ? first->next : first->next->next, record);
	case PD_NODE_OPERATOR:
		return operate(node, record);
	default:
		return pd_trace_fail(record);
	}
}

u64 pd_trace_number(const struct pd_trace_node *node, struct pd_trace_record *record)
{
	return pd_as_type(bits_of(node, record), node->type);
}
