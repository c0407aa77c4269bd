#include "convert/resolve/tracepoints/printer.h"

#include "format/base/digits.h"

#include <inttypes.h>

/* The kernel itself prints at most a page or two for an event. */
#define LONGEST_TEXT 65536
#define NO_PRECISION SIZE_MAX

/* What one '%' asks for. */
struct conversion {
	bool to_left, with_zeros, with_prefix;
	char sign, letter;
	u8 size;
	size_t width, precision;
	char suffix[8]; /* of "%p" */
};

void pd_trace_append(struct pd_trace_printer *printer, const char *format, ...)
{
	char text[64];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);
	pd_buffer_append(printer->text, pd_span_of(text), printer->job);
}

static void append(struct pd_trace_printer *printer, struct pd_span text)
{
	if (printer->text->count <= LONGEST_TEXT)
		pd_buffer_append(printer->text, text, printer->job);
}

/* Inserts @filler at @place, until the text from @start on is @width long. */
static void pad(struct pd_trace_printer *printer, size_t start, size_t width, size_t place,
		char filler)
{
	struct pd_buffer *text = printer->text;
	size_t end = text->count, missing = width - PD_MIN(width, end - start);

	if (!missing || !pd_buffer_extend(text, missing, printer->job))
		return;
	memmove(text->items + place + missing, text->items + place, end - place);
	memset(text->items + place, filler, missing);
}

static void print_integer(struct pd_trace_printer *printer, const struct conversion *conversion,
			  u64 number)
{
	char digits[PD_NUMBER_ROOM], letter = conversion->letter;
	bool is_signed = letter == 'd' || letter == 'i';
	size_t start = printer->text->count;

	number = pd_as_type(number, (struct pd_integer_type){ conversion->size, is_signed });
	if (is_signed && (s64)number < 0) {
		append(printer, pd_span_of("-"));
		number = -number;
	} else if (is_signed && conversion->sign) {
		append(printer, (struct pd_span){ (const u8 *)&conversion->sign, 1 });
	} else if (conversion->with_prefix && number && !is_signed && letter != 'u') {
		append(printer, pd_span_of(letter == 'o' ? "0" : letter == 'x' ? "0x" : "0X"));
	}
	size_t first_digit = printer->text->count;

	if (letter == 'o' || letter == 'X') {
		pd_trace_append(printer, letter == 'o' ? "%" PRIo64 : "%" PRIX64, number);
	} else {
		char *end = letter == 'x' ? pd_put_hex_digits(digits, number)
					  : pd_put_unsigned(digits, number);

		append(printer, (struct pd_span){ (const u8 *)digits, (size_t)(end - digits) });
	}
	if (conversion->precision != NO_PRECISION)
		pad(printer, first_digit, conversion->precision, first_digit, '0');
	else if (conversion->with_zeros && !conversion->to_left)
		pad(printer, start, conversion->width, first_digit, '0');
}

/* Without the extension of its sign. */
static u64 as_unsigned(u64 number, unsigned size)
{
	return pd_as_type(number, (struct pd_integer_type){ .size = (u8)size });
}

/* False for the end of a table, and for a constant that the kernel left as a name. */
static bool is_usable_entry(const struct pd_trace_node *entry)
{
	const struct pd_trace_node *value = entry->operands;

	return entry->kind == PD_NODE_ENTRY && value && value->kind == PD_NODE_NUMBER &&
	       value->next && value->next->kind == PD_NODE_STRING;
}

static void print_flags(struct pd_trace_printer *printer, const struct pd_trace_node *operand)
{
	u64 flags = as_unsigned(pd_trace_number(operand, &printer->record), operand->type.size);
	struct pd_span separator = pd_span_of("");

	for (const struct pd_trace_node *entry = operand->next->next; entry; entry = entry->next) {
		if (!is_usable_entry(entry))
			continue;
		u64 mask = as_unsigned(entry->operands->number, entry->operands->type.size);

		if (!mask || (flags & mask) != mask)
			continue;
		append(printer, separator);
		append(printer, entry->operands->next->text);
		separator = pd_trace_bytes(operand->next, &printer->record);
		flags &= ~mask;
	}
	if (flags) {
		append(printer, separator);
		pd_trace_append(printer, "0x%" PRIx64, flags);
	}
}

static void print_symbolic(struct pd_trace_printer *printer, const struct pd_trace_node *operand)
{
	u64 number = pd_trace_number(operand, &printer->record);

	for (const struct pd_trace_node *entry = operand->next; entry; entry = entry->next) {
		if (is_usable_entry(entry) && entry->operands->number == number) {
			append(printer, entry->operands->next->text);
			return;
		}
	}
	pd_trace_append(printer, "0x%" PRIx64, as_unsigned(number, operand->type.size));
}

/* The bytes of @array, up to @count elements of @size. */
static struct pd_span elements_of(struct pd_trace_printer *printer,
				  const struct pd_trace_node *array, u64 count, size_t size)
{
	struct pd_span bytes = pd_trace_bytes(array, &printer->record);

	bytes.size = (size_t)PD_MIN(count, bytes.size / size) * size;
	return bytes;
}

static void print_array(struct pd_trace_printer *printer, const struct pd_trace_node *array,
			u64 count, u64 size)
{
	if (size != 2 && size != 4 && size != 8)
		size = 1;
	struct pd_span bytes = elements_of(printer, array, count, (size_t)size);

	append(printer, pd_span_of("{"));
	for (size_t at = 0; at < bytes.size; at += (size_t)size)
		pd_trace_append(printer, "%s0x%" PRIx64, at ? "," : "",
				pd_load(bytes.data + at, (size_t)size, printer->record.order));
	append(printer, pd_span_of("}"));
}

/* Only the address of a constant string is recorded. The capture has a table of some of them. */
static void print_kernel_string(struct pd_trace_printer *printer, u64 address)
{
	const struct pd_name *string = pd_hash_get(printer->strings, address, 0);

	if (string)
		append(printer, pd_name_span(string));
	else
		pd_trace_append(printer, "%" PRIx64, address);
}

static void print_string(struct pd_trace_printer *printer, const struct pd_trace_node *argument)
{
	struct pd_trace_record *record = &printer->record;
	const struct pd_trace_node *node = pd_trace_chosen(argument, record);
	const struct pd_trace_node *first = node->operands;

	if (node->kind == PD_NODE_FLAGS)
		print_flags(printer, first);
	else if (node->kind == PD_NODE_SYMBOLIC)
		print_symbolic(printer, first);
	else if (node->kind == PD_NODE_ARRAY)
		print_array(printer, first, pd_trace_number(first->next, record),
			    pd_trace_number(first->next->next, record));
	else if (node->kind == PD_NODE_DYNAMIC_ARRAY)
		print_array(printer, first, UINT64_MAX, pd_trace_number(first->next, record));
	else if (node->kind == PD_NODE_HEX || node->kind == PD_NODE_HEX_STRING)
		pd_print_hex_bytes(
			printer,
			elements_of(printer, first, pd_trace_number(first->next, record), 1),
			node->kind == PD_NODE_HEX ? " " : "");
	else if (node->kind == PD_NODE_BITMASK || node->kind == PD_NODE_CPUMASK)
		pd_print_bitmap(printer, pd_trace_bytes(first, record),
				node->kind == PD_NODE_CPUMASK);
	else if (node->kind == PD_NODE_FIELD && pd_is_scalar_field(&node->field))
		print_kernel_string(printer, pd_trace_number(node, record));
	else if (node->kind != PD_NODE_NUMBER)
		append(printer, pd_span_before_nul(pd_trace_bytes(node, record)));
}

static void print_address(struct pd_trace_printer *printer, char form, u64 address)
{
	const struct pd_frame *frame =
		address && form && strchr("SsFfB", form)
			? pd_locate(printer->addresses, printer->thread, PD_CPUMODE_KERNEL, address)
			: NULL;

	if (frame && frame->symbol) {
		if (printer->named_count < PD_MOST_NAMED)
			printer->named[printer->named_count++] = *frame;
		append(printer, pd_name_span(frame->symbol->name));
		if (form != 's' && form != 'f')
			pd_trace_append(printer, "+0x%" PRIx32, frame->symbol_offset);
	} else if (address) {
		pd_trace_append(printer, "0x%" PRIx64, address);
	} else {
		append(printer, pd_span_of("(nil)"));
	}
}

static void print_pointer(struct pd_trace_printer *printer, struct conversion *conversion,
			  const struct pd_trace_node *argument)
{
	char form = conversion->suffix[0];

	if (!form || !strchr("IiMmUbh", form)) {
		u64 address = pd_trace_number(argument, &printer->record);

		print_address(printer, form, as_unsigned(address, printer->long_size));
		return;
	}
	/* For plain bytes, the width says how many there are. */
	u64 size = form == 'h' ? PD_MAX(conversion->width, 1) : UINT64_MAX;

	conversion->width = 0;
	if (!pd_print_pointee(printer, conversion->suffix, elements_of(printer, argument, size, 1)))
		pd_trace_fail(&printer->record);
}

static void print_argument(struct pd_trace_printer *printer, struct conversion *conversion,
			   const struct pd_trace_node *argument)
{
	struct pd_buffer *text = printer->text;
	size_t start = text->count;

	if (conversion->letter == 's') {
		print_string(printer, argument);
		size_t end = start + PD_MIN(text->count - start, conversion->precision);

		printer->cut += text->count - end;
		text->count = end;
	} else if (conversion->letter == 'p') {
		print_pointer(printer, conversion, argument);
	} else if (conversion->letter == 'c') {
		pd_trace_append(printer, "%c", (char)pd_trace_number(argument, &printer->record));
	} else {
		print_integer(printer, conversion, pd_trace_number(argument, &printer->record));
	}
	pad(printer, start, conversion->width, conversion->to_left ? text->count : start, ' ');
}

/* Digits, or a '*' that takes an argument. */
static size_t take_count(struct pd_trace_printer *printer, const char **format,
			 const struct pd_trace_node **arguments)
{
	u64 count = 0;

	if (**format == '*' && *arguments) {
		count = pd_trace_number(*arguments, &printer->record);
		*arguments = (*arguments)->next;
		++*format;
	}
	for (; **format >= '0' && **format <= '9'; ++*format)
		count = count * 10 + (u64)(**format - '0');
	return (size_t)PD_MIN(count, LONGEST_TEXT);
}

/* Reads what follows a '%'. False if it is no conversion that the kernel has. */
static bool take_conversion(struct pd_trace_printer *printer, const char **format,
			    const struct pd_trace_node **arguments, struct conversion *conversion)
{
	const char *at = *format;

	*conversion = (struct conversion){ .size = 4, .precision = NO_PRECISION };
	for (; *at && strchr("-+ #0", *at); at++) {
		conversion->to_left |= *at == '-';
		conversion->with_zeros |= *at == '0';
		conversion->with_prefix |= *at == '#';
		if (*at == '+' || *at == ' ')
			conversion->sign = *at;
	}
	conversion->width = take_count(printer, &at, arguments);
	if (*at == '.') {
		at++;
		conversion->precision = take_count(printer, &at, arguments);
	}
	for (; *at && strchr("hlLzZtj", *at); at++) {
		if (*at == 'h')
			conversion->size = at[-1] == 'h' ? 1 : 2;
		else
			conversion->size = *at == 'L' || *at == 'j' || at[-1] == 'l'
						   ? 8
						   : (u8)printer->long_size;
	}
	conversion->letter = *at;
	if (!*at || !strchr("diuxXocsp", *at++))
		return false;
	for (size_t i = 0; conversion->letter == 'p' && *at && *at != '_' &&
			   strchr(PD_WORD_CHARACTERS, *at) && i + 1 < sizeof(conversion->suffix);
	     i++)
		conversion->suffix[i] = *at++;
	*format = at;
	return true;
}

bool pd_print_trace(struct pd_trace_printer *printer, const struct pd_trace_node *format)
{
	const struct pd_trace_node *arguments = format->next;
	struct conversion conversion;

	if (format->kind != PD_NODE_STRING)
		return false;
	for (const char *at = (const char *)format->text.data; *at;) {
		size_t plain = strcspn(at, "%");

		append(printer, (struct pd_span){ (const u8 *)at, plain });
		at += plain;
		if (!*at)
			break;
		if (*++at == '%') {
			append(printer, (struct pd_span){ (const u8 *)at++, 1 });
			continue;
		}
		if (!take_conversion(printer, &at, &arguments, &conversion) || !arguments)
			return false;
		print_argument(printer, &conversion, arguments);
		arguments = arguments->next;
		if (printer->record.has_failed ||
		    printer->text->count + printer->cut > LONGEST_TEXT)
			return false;
	}
	return true;
}
