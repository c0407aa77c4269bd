#include "readers/records/values.h"

#include "format/base/list.h"
#include "format/layout/dump.h"

#include <json-c/json_tokener.h>
#include <math.h>
#include <unistr.h>

#define LARGEST_EXACT_DOUBLE 0x1p53
#define NOT_A_NUMBER "is not a whole number, such as 12, \"12\" or \"0xc\""
#define OUT_OF_RANGE "is out of its range"

static struct pd_span span_of_string(json_object *json)
{
	return (struct pd_span){ (const u8 *)json_object_get_string(json),
				 (size_t)json_object_get_string_len(json) };
}

static bool is_number(json_object *json)
{
	return json_object_is_type(json, json_type_int) ||
	       json_object_is_type(json, json_type_double);
}

/* Above 15 if it is no digit. */
static unsigned hex_digit(u8 character)
{
	unsigned decimal = character - (unsigned)'0', letter = (character | 0x20U) - 'a';

	return decimal <= 9 ? decimal : letter < 6 ? letter + 10 : 16;
}

static bool parse_hex(struct pd_span digits, u64 *number)
{
	*number = 0;
	for (size_t i = 0; i < digits.size; i++) {
		if (hex_digit(digits.data[i]) > 15 || *number >> 60)
			return false;
		*number = *number << 4 | hex_digit(digits.data[i]);
	}
	return digits.size;
}

static const char *read_magnitude(json_object *json, u64 *magnitude, bool *is_negative)
{
	if (json_object_is_type(json, json_type_string)) {
		struct pd_span text = span_of_string(json);

		*is_negative = pd_span_starts_with(text, "-");
		text = pd_span_after(text, *is_negative);
		bool is_hex = pd_span_starts_with(text, "0x") || pd_span_starts_with(text, "0X");

		return (is_hex ? parse_hex(pd_span_after(text, 2), magnitude)
			       : pd_parse_unsigned(text, magnitude))
			       ? NULL
			       : NOT_A_NUMBER;
	}
	double real = is_number(json) ? json_object_get_double(json) : NAN;

	if (real != floor(real))
		return NOT_A_NUMBER;
	if (fabs(real) >= LARGEST_EXACT_DOUBLE)
		return "is so large that it may have been rounded; write it as a string";
	*is_negative = real < 0;
	*magnitude = (u64)fabs(real);
	return NULL;
}

const char *pd_read_integer(json_object *json, unsigned bits, bool is_signed, u64 *number)
{
	u64 magnitude = 0, largest = UINT64_MAX >> (64 - bits + is_signed);
	bool is_negative = false;
	const char *fault = read_magnitude(json, &magnitude, &is_negative);

	if (fault)
		return fault;
	if (is_negative && magnitude ? !is_signed || magnitude - 1 > largest : magnitude > largest)
		return OUT_OF_RANGE;
	*number = is_negative ? -magnitude : magnitude;
	return NULL;
}

const char *pd_read_double(json_object *json, u64 *bits)
{
	bool is_string = json_object_is_type(json, json_type_string);

	if (is_string && pd_span_starts_with(span_of_string(json), "0x"))
		return pd_read_integer(json, 64, false, bits);
	/* Unlike strtod, json-c takes no notice of the locale. */
	json_object *number = is_string ? json_tokener_parse(json_object_get_string(json))
					: json_object_get(json);
	double real = is_number(number) ? json_object_get_double(number) : NAN;

	json_object_put(number);
	memcpy(bits, &real, sizeof(real));
	return isfinite(real) ? NULL : "is not a number, such as \"0.5\"";
}

static void free_decoded(json_object *json, void *decoded)
{
	pd_free(decoded);
}

const char *pd_read_bytes(json_object *json, struct pd_span *bytes, struct pd_job *job)
{
	const char *not_bytes = "is not a string of hexadecimal digits, two a byte";

	if (!json_object_is_type(json, json_type_string) || json_object_get_string_len(json) % 2)
		return not_bytes;
	struct pd_span digits = span_of_string(json);
	u8 *decoded = pd_alloc(digits.size / 2, 1, job);

	if (!decoded)
		return "does not fit in memory";
	json_object_set_userdata(json, decoded, free_decoded);
	for (size_t i = 0; i < digits.size / 2; i++) {
		unsigned high = hex_digit(digits.data[2 * i]);
		unsigned low = hex_digit(digits.data[2 * i + 1]);

		if ((high | low) > 15)
			return not_bytes;
		decoded[i] = (u8)(high << 4 | low);
	}
	*bytes = (struct pd_span){ decoded, digits.size / 2 };
	return NULL;
}

const char *pd_read_text(json_object *json, struct pd_span *text, struct pd_job *job)
{
	const char *fault = NULL;
	json_object *digits;

	if (json_object_is_type(json, json_type_string)) {
		*text = span_of_string(json);
		if (u8_check(text->data, text->size))
			fault = "is not UTF-8; save the file as UTF-8";
	} else if (json_object_object_get_ex(json, PD_DUMP_HEX, &digits) &&
		   json_object_object_length(json) == 1) {
		fault = pd_read_bytes(digits, text, job);
	} else {
		fault = "is neither a string nor {\"" PD_DUMP_HEX "\": \"...\"}";
	}
	if (!fault && pd_span_before_nul(*text).size != text->size)
		fault = "holds a NUL, which would end it";
	return fault;
}
