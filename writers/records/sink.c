#include "writers/records/sink.h"

#include "format/base/digits.h"
#include "format/layout/dump.h"

#include <math.h>
#include <unistr.h>

/* jq and JavaScript round large numbers, so whatever can be large is a string. */
static void write_number(struct pd_json *json, const struct pd_item *item)
{
	bool is_hex = item->kind != PD_ITEM_UNSIGNED && item->kind != PD_ITEM_SIGNED;
	bool is_quoted = is_hex || item->size == sizeof(u64);

	char *out = pd_json_start(json, item->name);

	*out = '"';
	out += is_quoted;
	out = is_hex			     ? pd_put_hex(out, item->number)
	      : item->kind == PD_ITEM_SIGNED ? pd_put_signed(out, (s64)item->number)
					     : pd_put_unsigned(out, item->number);
	*out = '"';
	json->output->next = out + is_quoted;
}

/* What has no decimal form is written as its bits. */
static void write_double(struct pd_json *json, const struct pd_item *item)
{
	double real = pd_number(PD_REAL, item->number).real;

	if (!isfinite(real)) {
		write_number(json, item);
		return;
	}
	char *out = pd_put_literal(pd_json_start(json, item->name), "\"");

	json->output->next = pd_put_literal(pd_put_exact_real(out, real), "\"");
}

/* Only those that are not zero. */
static void write_bitfields(struct pd_json *json, const struct pd_item *item)
{
	unsigned shift = 0;

	pd_json_open(json, item->name, "{}");
	for (const struct pd_bitfield *field = item->bitfields; field->name;
	     shift += field++->width) {
		u64 value = pd_bits(item->number, shift, field->width);

		if (value)
			pd_json_add(json, field->name,
				    pd_number(field->width > 1 ? PD_UNSIGNED : PD_BOOLEAN, value));
	}
	if (item->number >> shift)
		write_number(json, &(struct pd_item){ PD_ITEM_HEX, PD_DUMP_OTHER_BITS,
						      .number = item->number >> shift << shift });
	pd_json_close(json);
}

/* In pieces, since a trace can be longer than a value. */
static void write_bytes(struct pd_json *json, const char *name, struct pd_span bytes)
{
	pd_json_start(json, name);
	pd_output_char(json->output, '"');
	while (bytes.size) {
		struct pd_span part = { bytes.data, PD_MIN(bytes.size, PD_OUTPUT_ROOM / 2) };

		json->output->next = pd_put_hex_bytes(pd_output_room(json->output), part);
		bytes = pd_span_after(bytes, part.size);
	}
	pd_output_char(json->output, '"');
}

static void write_text(struct pd_json *json, const char *name, struct pd_span text)
{
	if (u8_check(text.data, text.size)) {
		pd_json_open(json, name, "{}");
		write_bytes(json, PD_DUMP_HEX, text);
		pd_json_close(json);
		return;
	}
	pd_json_add(json, name, pd_span_value(PD_TEXT, text));
}

static void write_item(struct pd_walk_end *self, struct pd_walk *walk, struct pd_item *item)
{
	struct pd_json *json = &((struct pd_dump_sink *)self)->json;

	switch (item->kind) {
	case PD_ITEM_UNSIGNED ... PD_ITEM_HEX:
	case PD_ITEM_BITMAP_WORD:
		write_number(json, item);
		break;
	case PD_ITEM_DOUBLE:
		write_double(json, item);
		break;
	case PD_ITEM_BITFIELDS:
		write_bitfields(json, item);
		break;
	case PD_ITEM_TEXT ... PD_ITEM_STRING:
		write_text(json, item->name, item->bytes);
		break;
	case PD_ITEM_BYTES:
	case PD_ITEM_REST:
		if (item->kind == PD_ITEM_BYTES || item->bytes.size)
			write_bytes(json, item->name, item->bytes);
		break;
	case PD_ITEM_LIST:
	case PD_ITEM_GROUP:
		pd_json_open(json, item->name, item->kind == PD_ITEM_LIST ? "[]" : "{}");
		break;
	case PD_ITEM_END:
		pd_json_close(json);
		break;
	default: /* sizes and padding follow from the rest */
		break;
	}
}

void pd_dump_sink_init(struct pd_dump_sink *dump, struct pd_output *output)
{
	dump->end.visit = write_item;
	pd_json_init(&dump->json, output, 0);
}
