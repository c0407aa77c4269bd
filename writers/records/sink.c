#include "writers/records/sink.h"

#include "format/base/digits.h"
#include "format/layout/dump.h"
#include "writers/json/tree.h"

#include <math.h>
#include <unistr.h>

static void start_item(struct pd_dump_sink *sink, const char *name)
{
	char *out = pd_output_room(sink->output);

	if (sink->needs_comma)
		*out++ = ',';
	if (name) {
		*out++ = '"';
		out = pd_put_literal(stpcpy(out, name), "\":");
	}
	sink->output->next = out;
	sink->needs_comma = true;
}

static void open_container(struct pd_dump_sink *sink, const char *name, const char brackets[2])
{
	start_item(sink, name);
	pd_output_char(sink->output, brackets[0]);
	sink->closers[sink->depth++] = brackets[1];
	sink->needs_comma = false;
}

static void close_container(struct pd_dump_sink *sink)
{
	pd_output_char(sink->output, sink->closers[--sink->depth]);
	sink->needs_comma = sink->depth;
	if (!sink->depth)
		pd_output_char(sink->output, '\n');
}

/* jq and JavaScript round large numbers, so whatever can be large is a string. */
static void write_number(struct pd_dump_sink *sink, const struct pd_item *item)
{
	bool is_hex = item->kind != PD_ITEM_UNSIGNED && item->kind != PD_ITEM_SIGNED;
	bool is_quoted = is_hex || item->size == sizeof(u64);

	start_item(sink, item->name);
	char *out = pd_output_room(sink->output);

	*out = '"';
	out += is_quoted;
	out = is_hex			     ? pd_put_hex(out, item->number)
	      : item->kind == PD_ITEM_SIGNED ? pd_put_signed(out, (s64)item->number)
					     : pd_put_unsigned(out, item->number);
	*out = '"';
	sink->output->next = out + is_quoted;
}

/* What has no decimal form is written as its bits. */
static void write_double(struct pd_dump_sink *sink, const struct pd_item *item)
{
	double real;

	memcpy(&real, &item->number, sizeof(real));
	if (!isfinite(real)) {
		write_number(sink, item);
		return;
	}
	PD_AUTO_JSON json_object *number = json_object_new_double(real);

	start_item(sink, item->name);
	pd_output_char(sink->output, '"');
	pd_output_write(sink->output, pd_json_text(number, false, sink->output->job));
	pd_output_char(sink->output, '"');
}

/* Only those that are not zero. */
static void write_bitfields(struct pd_dump_sink *sink, const struct pd_item *item)
{
	unsigned shift = 0;

	open_container(sink, item->name, "{}");
	for (const struct pd_bitfield *field = item->bitfields; field->name;
	     shift += field++->width) {
		u64 value = pd_bits(item->number, shift, field->width);

		if (!value)
			continue;
		start_item(sink, field->name);
		char *out = pd_output_room(sink->output);

		sink->output->next = field->width > 1 ? pd_put_unsigned(out, value)
						      : pd_put_literal(out, "true");
	}
	if (item->number >> shift)
		write_number(sink, &(struct pd_item){ PD_ITEM_HEX, PD_DUMP_OTHER_BITS,
						      .number = item->number >> shift << shift });
	close_container(sink);
}

static void write_bytes(struct pd_dump_sink *sink, const char *name, struct pd_span bytes)
{
	start_item(sink, name);
	pd_output_char(sink->output, '"');
	while (bytes.size) {
		struct pd_span part = { bytes.data, PD_MIN(bytes.size, PD_OUTPUT_ROOM / 2) };

		sink->output->next = pd_put_hex_bytes(pd_output_room(sink->output), part);
		bytes = pd_span_after(bytes, part.size);
	}
	pd_output_char(sink->output, '"');
}

static void write_text(struct pd_dump_sink *sink, const char *name, struct pd_span text)
{
	if (u8_check(text.data, text.size)) {
		open_container(sink, name, "{}");
		write_bytes(sink, PD_DUMP_HEX, text);
		close_container(sink);
		return;
	}
	start_item(sink, name);
	sink->escaped.count = 0;
	if (pd_json_escape(sink->output->job, text, &sink->escaped))
		pd_output_write(sink->output, pd_buffer_span(&sink->escaped));
}

static void write_item(struct pd_walk_end *self, struct pd_walk *walk, struct pd_item *item)
{
	struct pd_dump_sink *sink = (struct pd_dump_sink *)self;

	switch (item->kind) {
	case PD_ITEM_UNSIGNED ... PD_ITEM_HEX:
	case PD_ITEM_BITMAP_WORD:
		write_number(sink, item);
		break;
	case PD_ITEM_DOUBLE:
		write_double(sink, item);
		break;
	case PD_ITEM_BITFIELDS:
		write_bitfields(sink, item);
		break;
	case PD_ITEM_TEXT ... PD_ITEM_STRING:
		write_text(sink, item->name, item->bytes);
		break;
	case PD_ITEM_BYTES:
	case PD_ITEM_REST:
		if (item->kind == PD_ITEM_BYTES || item->bytes.size)
			write_bytes(sink, item->name, item->bytes);
		break;
	case PD_ITEM_LIST:
	case PD_ITEM_GROUP:
		open_container(sink, item->name, item->kind == PD_ITEM_LIST ? "[]" : "{}");
		break;
	case PD_ITEM_END:
		close_container(sink);
		break;
	default: /* sizes and padding follow from the rest */
		break;
	}
}

struct pd_dump_sink pd_dump_sink(struct pd_output *output)
{
	return (struct pd_dump_sink){ { write_item }, .output = output };
}
