#include "convert/resolve/tracepoints/expression.h"

#include <ctype.h>

/* Of parentheses, and of the tree. The kernel's gfp flags nest about 20 deep. */
#define DEEPEST 200

#define CHAR_TYPE ((struct pd_integer_type){ .size = 1 })
#define INT_TYPE ((struct pd_integer_type){ .size = 4, .is_signed = true })

/* After a failure the text is empty and nodes are @spare, so only the end need check. */
struct parser {
	const char *next;
	const struct pd_trace_scope *scope;
	unsigned depth;
	bool has_failed;
	struct pd_trace_node spare;
};

static struct pd_trace_node *parse_expression(struct parser *parser);
static struct pd_trace_node *parse_unary(struct parser *parser);

static struct pd_trace_node *fail(struct parser *parser)
{
	parser->has_failed = true;
	parser->next = "";
	parser->spare = (struct pd_trace_node){ .type = INT_TYPE };
	return &parser->spare;
}

static char peek(struct parser *parser)
{
	parser->next += strspn(parser->next, " \t\n");
	return *parser->next;
}

static bool accept(struct parser *parser, const char *token)
{
	if (!peek(parser) || !pd_starts_with(parser->next, token))
		return false;
	parser->next += strlen(token);
	return true;
}

static void expect(struct parser *parser, const char *token)
{
	if (!accept(parser, token))
		fail(parser);
}

/* Empty if no name comes next. */
static struct pd_span take_name(struct parser *parser)
{
	size_t size = isdigit((u8)peek(parser)) ? 0 : strspn(parser->next, PD_WORD_CHARACTERS);

	parser->next += size;
	return (struct pd_span){ (const u8 *)parser->next - size, size };
}

static struct pd_trace_node *keep(struct parser *parser, struct pd_trace_node node)
{
	struct pd_capture *capture = parser->scope->capture;

	if (parser->has_failed)
		return fail(parser);
	for (const struct pd_trace_node *operand = node.operands; operand; operand = operand->next)
		node.height = PD_MAX(node.height, (u16)(operand->height + 1));
	struct pd_trace_node *kept =
		pd_arena_new(&capture->arena, struct pd_trace_node, capture->job);

	if (!kept || node.height > DEEPEST)
		return fail(parser);
	*kept = node;
	return kept;
}

static struct pd_trace_node *constant(struct parser *parser, u64 number,
				      struct pd_integer_type type)
{
	return keep(parser, (struct pd_trace_node){
				    .kind = PD_NODE_NUMBER, .type = type, .number = number });
}

/* A table of flags is mostly arithmetic on constants, which is done once. */
static struct pd_trace_node *fold(struct parser *parser, struct pd_trace_node node)
{
	struct pd_trace_record nothing = { 0 };

	if (parser->has_failed)
		return fail(parser);
	for (const struct pd_trace_node *operand = node.operands; operand; operand = operand->next)
		if (operand->kind != PD_NODE_NUMBER)
			return keep(parser, node);
	u64 number = pd_trace_number(&node, &nothing);

	if (nothing.has_failed)
		return keep(parser, node);
	*node.operands = (struct pd_trace_node){ PD_NODE_NUMBER, node.type, .number = number };
	return node.operands;
}

static const struct binary {
	char token[3];
	u8 precedence;
	bool gives_truth;
} binaries[] = {
	{ "||", .precedence = 1, true }, { "&&", .precedence = 2, true },
	{ "==", .precedence = 6, true }, { "!=", .precedence = 6, true },
	{ "<=", .precedence = 7, true }, { ">=", .precedence = 7, true },
	{ "<<", .precedence = 8 },	 { ">>", .precedence = 8 },
	{ "|", .precedence = 3 },	 { "^", .precedence = 4 },
	{ "&", .precedence = 5 },	 { "<", .precedence = 7, true },
	{ ">", .precedence = 7, true },	 { "+", .precedence = 9 },
	{ "-", .precedence = 9 },	 { "*", .precedence = 10 },
	{ "/", .precedence = 10 },	 { "%", .precedence = 10 },
};

static const struct binary *binary_at(const char *text)
{
	for (size_t i = 0; i < PD_COUNT(binaries); i++)
		if (pd_starts_with(text, binaries[i].token))
			return &binaries[i];
	return NULL;
}

static struct pd_trace_node *combine(struct parser *parser, struct pd_trace_node *left,
				     const char *token, struct pd_trace_node *right)
{
	struct pd_trace_node node = { .kind = PD_NODE_OPERATOR,
				      .number = (u64)PD_OPERATOR(token[0], token[1]),
				      .operands = left };
	bool is_shift = token[0] == token[1];

	node.type = binary_at(token)->gives_truth
			    ? INT_TYPE
			    : pd_common_type(left->type, is_shift ? INT_TYPE : right->type);
	left->next = right;
	return fold(parser, node);
}

static struct pd_trace_node *parse_number(struct parser *parser)
{
	char *end;
	bool is_decimal = *parser->next != '0', is_unsigned = false;
	u64 number = strtoull(parser->next, &end, 0);
	unsigned longs = 0;

	for (; *end && strchr("uUlL", *end); end++) {
		is_unsigned |= (*end | 0x20) == 'u';
		longs += (*end | 0x20) == 'l';
	}
	parser->next = end;
	bool is_wide = number > (is_decimal && !is_unsigned ? INT32_MAX : UINT32_MAX) ||
		       longs > 1 || (longs && parser->scope->long_size == 8);

	is_unsigned |= number > (is_wide ? INT64_MAX : INT32_MAX);
	return constant(parser, number, (struct pd_integer_type){ is_wide ? 8 : 4, !is_unsigned });
}

/* An event's text is one line, so breaks and tabs become spaces. */
static u8 take_character(struct parser *parser)
{
	bool is_escaped = parser->next[0] == '\\' && parser->next[1];
	char character = parser->next[is_escaped];

	parser->next += 1 + is_escaped;
	return strchr(is_escaped ? "nrt" : "\n\t", character) ? ' ' : (u8)character;
}

static struct pd_trace_node *parse_string(struct parser *parser)
{
	PD_SCOPED(pd_buffer_free) struct pd_buffer text = { 0 };
	struct pd_job *job = parser->scope->capture->job;

	while (accept(parser, "\"")) {
		while (*parser->next && *parser->next != '"') {
			u8 character = take_character(parser);

			pd_buffer_append(&text, (struct pd_span){ &character, 1 }, job);
		}
		expect(parser, "\"");
	}
	const struct pd_name *name = pd_intern(job, pd_buffer_span(&text));

	if (!name)
		return fail(parser);
	return keep(parser, (struct pd_trace_node){ PD_NODE_STRING, INT_TYPE, .element = CHAR_TYPE,
						    .text = pd_name_span(name) });
}

static struct pd_trace_node node_of_field(struct pd_tracepoint_field field)
{
	struct pd_trace_node node = { .kind = PD_NODE_FIELD,
				      .type.is_signed = field.kind == PD_SIGNED,
				      .field = field };

	if (pd_is_scalar_field(&field)) {
		node.type.size = (u8)field.size;
	} else {
		node.type.size = PD_MAX(field.element_size, 1);
		node.element = node.type;
	}
	return node;
}

static struct pd_trace_node *parse_field(struct parser *parser)
{
	const struct pd_trace_scope *scope = parser->scope;
	struct pd_span name =
		accept(parser, "ent.pid") ? pd_span_of("common_pid") : take_name(parser);

	for (size_t i = 0; i < scope->plan->fields.count; i++)
		if (pd_span_is(name,
			       scope->event->dynamic_names[PD_TRACEPOINT_FIELDS].items[i]->text))
			return keep(parser, node_of_field(scope->plan->fields.items[i]));
	return fail(parser);
}

/* Up to and with @closer. NULL if there are none. */
static struct pd_trace_node *parse_list(struct parser *parser, const char *closer)
{
	struct pd_trace_node *first = NULL, **last = &first;

	while (peek(parser) && peek(parser) != *closer) {
		*last = parse_expression(parser);
		last = &(*last)->next;
		if (!accept(parser, ","))
			break;
	}
	if (*closer)
		expect(parser, closer);
	return parser->has_failed ? NULL : first;
}

static const struct helper {
	const char *name;
	enum pd_trace_node_kind kind; /* a cast leaves the first operand as it is */
	u8 operands;		      /* at least; 0 for the bare name of a field */
} helpers[] = {
	{ "__get_str", .kind = PD_NODE_CAST },
	{ "__get_rel_str", .kind = PD_NODE_CAST },
	{ "__get_dynamic_array", .kind = PD_NODE_CAST },
	{ "__get_rel_dynamic_array", .kind = PD_NODE_CAST },
	{ "__get_sockaddr", .kind = PD_NODE_CAST },
	{ "__get_dynamic_array_len", .kind = PD_NODE_LENGTH },
	{ "__get_rel_dynamic_array_len", .kind = PD_NODE_LENGTH },
	{ "__get_bitmask", .kind = PD_NODE_BITMASK },
	{ "__get_rel_bitmask", .kind = PD_NODE_BITMASK },
	{ "__get_cpumask", .kind = PD_NODE_CPUMASK },
	{ "__get_rel_cpumask", .kind = PD_NODE_CPUMASK },
	{ "__print_flags", .kind = PD_NODE_FLAGS, 2 },
	{ "__print_flags_u64", .kind = PD_NODE_FLAGS, 2 },
	{ "__print_symbolic", .kind = PD_NODE_SYMBOLIC, 1 },
	{ "__print_symbolic_u64", .kind = PD_NODE_SYMBOLIC, 1 },
	{ "__print_hex", .kind = PD_NODE_HEX, 2 },
	{ "__print_hex_str", .kind = PD_NODE_HEX_STRING, 2 },
	{ "__print_array", .kind = PD_NODE_ARRAY, 3 },
	{ "__print_dynamic_array", .kind = PD_NODE_DYNAMIC_ARRAY },
	{ "__builtin_expect", .kind = PD_NODE_CAST, 2 },
};

static struct pd_trace_node *parse_call(struct parser *parser, struct pd_span name)
{
	struct helper helper = { .kind = PD_NODE_UNKNOWN, .operands = 1 };
	struct pd_trace_node node = { .type = INT_TYPE };
	size_t count = 0;

	for (size_t i = 0; i < PD_COUNT(helpers); i++)
		if (pd_span_is(name, helpers[i].name))
			helper = helpers[i];
	node.kind = helper.kind;
	node.operands = helper.operands ? parse_list(parser, ")") : parse_field(parser);
	if (helper.kind == PD_NODE_DYNAMIC_ARRAY) {
		expect(parser, ",");
		node.operands->next = parse_expression(parser);
	}
	if (!helper.operands)
		expect(parser, ")");
	if (parser->has_failed)
		return fail(parser);
	for (const struct pd_trace_node *operand = node.operands; operand; operand = operand->next)
		count++;
	if (!node.operands || count < helper.operands)
		return fail(parser);
	if (node.kind == PD_NODE_CAST) {
		node.type = node.operands->type;
		node.element = node.operands->element;
	}
	return keep(parser, node);
}

/* The bits in "u8", "__le32" or "uint16_t"; 0 for other words. */
static unsigned bits_in_name(struct pd_span word)
{
	const char *digits = (const char *)word.data + strspn((const char *)word.data, "_usintbel");
	unsigned long bits = isdigit((u8)*digits) ? strtoul(digits, NULL, 10) : 0;

	return bits == 8 || bits == 16 || bits == 32 || bits == 64 ? (unsigned)bits : 0;
}

/* Takes the words of a type. Its size is 0 if they name no integer that is known. */
static struct pd_integer_type take_type_words(struct parser *parser)
{
	unsigned size = 0, longs = 0;
	bool is_int = false, is_unsigned = false;

	for (struct pd_span word; (word = take_name(parser)).size;) {
		unsigned bits = bits_in_name(word);

		longs += pd_span_is(word, "long") || pd_span_is(word, "size_t");
		is_int |= pd_span_is(word, "int");
		is_unsigned |=
			pd_span_is(word, "unsigned") || pd_span_is(word, "uint") ||
			pd_span_is(word, "size_t") ||
			(bits && !strchr("si", word.data[strspn((const char *)word.data, "_")]));
		if (bits || pd_span_is(word, "char") || pd_span_is(word, "short"))
			size = bits ? bits / 8 : word.data[0] == 'c' ? 1 : 2;
	}
	if (longs)
		size = longs == 1 ? parser->scope->long_size : 8;
	else if (!size && (is_int || is_unsigned))
		size = 4;
	return (struct pd_integer_type){ (u8)size, !is_unsigned };
}

struct c_type {
	struct pd_integer_type integer, pointee;
	bool is_pointer;
};

/* Takes "TYPE)", or else nothing. A typedef that is not known counts as an unsigned long long. */
static bool take_type(struct parser *parser, struct c_type *type)
{
	peek(parser);
	const char *start = parser->next;

	*type = (struct c_type){ .integer = take_type_words(parser) };
	if (parser->next == start)
		return false;
	while (accept(parser, "*"))
		*type = (struct c_type){ .integer.size = (u8)parser->scope->long_size,
					 .pointee = type->integer,
					 .is_pointer = true };
	/* "(NAME)" is a cast only before an operand. */
	if (!accept(parser, ")") ||
	    !(type->integer.size ||
	      (peek(parser) && strchr(PD_WORD_CHARACTERS "(~", peek(parser))))) {
		parser->next = start;
		return false;
	}
	if (!type->integer.size)
		type->integer = (struct pd_integer_type){ .size = 8 };
	return true;
}

static struct pd_trace_node *parse_sizeof(struct parser *parser)
{
	struct c_type type;

	if (take_type(parser, &type))
		return constant(parser, type.integer.size, INT_TYPE);
	struct pd_trace_node *operand = parse_expression(parser);

	expect(parser, ")");
	return keep(parser,
		    (struct pd_trace_node){ PD_NODE_LENGTH, INT_TYPE, .operands = operand });
}

static struct pd_trace_node *parse_name(struct parser *parser)
{
	struct pd_span name = take_name(parser);

	if (!name.size)
		return fail(parser);
	if (pd_span_is(name, "REC") && accept(parser, "->"))
		return parse_field(parser);
	if (accept(parser, "("))
		return pd_span_is(name, "sizeof") ? parse_sizeof(parser) : parse_call(parser, name);
	if (pd_span_is(name, "true") || pd_span_is(name, "false"))
		return constant(parser, name.data[0] == 't', INT_TYPE);
	return keep(parser, (struct pd_trace_node){ PD_NODE_UNKNOWN, .type = INT_TYPE });
}

static struct pd_trace_node *parse_parenthesis(struct parser *parser)
{
	struct c_type type;

	if (accept(parser, "REC)->"))
		return parse_field(parser);
	if (!take_type(parser, &type)) {
		struct pd_trace_node *inner = parse_expression(parser);

		expect(parser, ")");
		return inner;
	}
	struct pd_trace_node *operand = parse_unary(parser);

	/* As in perf, the kernel's array of pages starts at 0, so a page shows as its number. */
	if (type.is_pointer && operand->kind == PD_NODE_UNKNOWN && !operand->operands)
		operand->kind = PD_NODE_NUMBER;
	return fold(parser, (struct pd_trace_node){ .kind = PD_NODE_CAST,
						    .type = type.integer,
						    .element = type.pointee,
						    .operands = operand });
}

static struct pd_trace_node *parse_primary(struct parser *parser)
{
	if (isdigit((u8)peek(parser)))
		return parse_number(parser);
	if (peek(parser) == '"')
		return parse_string(parser);
	if (accept(parser, "("))
		return parse_parenthesis(parser);
	if (accept(parser, "{"))
		return keep(parser, (struct pd_trace_node){ PD_NODE_ENTRY, INT_TYPE,
							    .operands = parse_list(parser, "}") });
	if (!accept(parser, "'") || !*parser->next)
		return parse_name(parser);
	u8 character = take_character(parser);

	expect(parser, "'");
	return constant(parser, character, INT_TYPE);
}

static struct pd_trace_node *parse_postfix(struct parser *parser)
{
	struct pd_trace_node *array = parse_primary(parser);

	if (!accept(parser, "["))
		return array;
	struct pd_trace_node *index = parse_expression(parser);

	array->next = index;
	expect(parser, "]");
	if (!array->element.size)
		return keep(parser,
			    (struct pd_trace_node){ PD_NODE_UNKNOWN, INT_TYPE, .operands = array });
	return keep(parser,
		    (struct pd_trace_node){ PD_NODE_ELEMENT, array->element, .operands = array });
}

static struct pd_trace_node *parse_unary(struct parser *parser)
{
	struct pd_trace_node *node;
	char sign = peek(parser);

	if (parser->depth == DEEPEST)
		return fail(parser);
	parser->depth++;
	if (sign && strchr("!~-+&", sign)) {
		parser->next++;
		node = parse_unary(parser);
		if (sign == '!' || sign == '-')
			node = combine(parser, constant(parser, 0, INT_TYPE),
				       sign == '!' ? "==" : "-", node);
		else if (sign == '~')
			node = combine(parser, constant(parser, UINT64_MAX, INT_TYPE), "^", node);
	} else {
		node = parse_postfix(parser);
	}
	parser->depth--;
	return node;
}

static struct pd_trace_node *parse_binary(struct parser *parser, unsigned least_precedence)
{
	struct pd_trace_node *left = parse_unary(parser);

	for (const struct binary *binary; peek(parser) && (binary = binary_at(parser->next)) &&
					  binary->precedence >= least_precedence;) {
		parser->next += strlen(binary->token);
		left = combine(parser, left, binary->token,
			       parse_binary(parser, binary->precedence + 1U));
	}
	return left;
}

static struct pd_trace_node *parse_expression(struct parser *parser)
{
	struct pd_trace_node *condition = parse_binary(parser, 0);

	if (!accept(parser, "?"))
		return condition;
	if (parser->depth == DEEPEST)
		return fail(parser);
	parser->depth++;
	struct pd_trace_node *if_so = parse_expression(parser);

	expect(parser, ":");
	struct pd_trace_node *if_not = parse_expression(parser);

	parser->depth--;
	condition->next = if_so;
	if_so->next = if_not;
	return fold(parser, (struct pd_trace_node){
				    PD_NODE_CHOICE, pd_common_type(if_so->type, if_not->type),
				    .element = if_so->element, .operands = condition });
}

struct pd_trace_node *pd_parse_trace_expressions(const char *text,
						 const struct pd_trace_scope *scope)
{
	struct parser parser = { .next = text, .scope = scope };
	struct pd_trace_node *first = parse_list(&parser, "");

	return peek(&parser) ? NULL : first;
}
