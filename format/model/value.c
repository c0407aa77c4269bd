#include "format/model/value.h"

#include "format/base/digits.h"
#include "format/layout/walk.h"

#include <math.h>
#include <stdio.h>

static char *put_real(char *out, double real, char decimal_point)
{
	char *end = out + (isfinite(real) ? snprintf(out, PD_NUMBER_ROOM, "%.15g", real) : 0);

	/* printf takes its decimal point from the locale of the program that embeds us. */
	for (; out < end; out++)
		if (*out == '.' || *out == ',')
			*out = decimal_point;
	return end;
}

static char *put_scalar(char *out, struct pd_value value, char decimal_point)
{
	switch (value.kind) {
	case PD_UNSIGNED:
		return pd_put_unsigned(out, value.number);
	case PD_SIGNED:
		return pd_put_signed(out, value.signed_number);
	case PD_HEX:
		return pd_put_hex(out, value.number);
	case PD_SECONDS:
		return pd_put_seconds(out, value.signed_number, decimal_point);
	case PD_REAL:
		return put_real(out, value.real, decimal_point);
	case PD_BOOLEAN:
		return stpcpy(out, value.number ? "true" : "false");
	default:
		return out;
	}
}

static bool append_scalars(struct pd_buffer *text, const struct pd_value *values, size_t count,
			   char decimal_point, struct pd_job *job)
{
	char *out = (char *)pd_buffer_extend(text, (count + 1) * PD_NUMBER_ROOM, job);

	if (!out)
		return false;
	for (size_t i = 0; i < count; i++) {
		*out = ' ';
		out = put_scalar(out + (i > 0), values[i], decimal_point);
	}
	text->count = (size_t)((u8 *)out - text->items);
	return true;
}

static bool append_hex_bytes(struct pd_buffer *text, struct pd_span bytes, struct pd_job *job)
{
	char *out = (char *)pd_buffer_extend(text, 2 * bytes.size, job);

	return out && pd_put_hex_bytes(out, bytes);
}

bool pd_append_value(struct pd_buffer *text, struct pd_value value, char decimal_point,
		     struct pd_job *job)
{
	switch (value.kind) {
	case PD_NAME:
	case PD_TEXT:
		return pd_buffer_append(text, pd_value_span(value), job);
	case PD_BYTES:
		return append_hex_bytes(text, pd_value_span(value), job);
	case PD_LIST:
		return append_scalars(text, value.elements, value.size, decimal_point, job);
	default:
		return append_scalars(text, &value, 1, decimal_point, job);
	}
}

struct pd_value pd_item_value(const struct pd_item *item)
{
	switch (item->kind) {
	case PD_ITEM_UNSIGNED:
		return pd_unsigned(item->number);
	case PD_ITEM_SIGNED:
		return pd_number(PD_SIGNED, item->number);
	case PD_ITEM_HEX:
	case PD_ITEM_BITMAP_WORD:
		return pd_hex(item->number);
	case PD_ITEM_DOUBLE:
		return pd_number(PD_REAL, item->number);
	case PD_ITEM_TEXT ... PD_ITEM_STRING:
		return pd_span_value(PD_TEXT, item->bytes);
	case PD_ITEM_BYTES:
		return pd_span_value(PD_BYTES, item->bytes);
	default:
		return PD_NO_VALUE;
	}
}
