#include "format/layout/binary.h"

#include "format/base/varint.h"

#define STRING_ALIGNMENT 64

static u64 mirror(u64 word, size_t size, const struct pd_bitfield *field, bool to_big)
{
	unsigned word_bits = 8 * (unsigned)size;
	u64 mirrored = 0;

	for (unsigned little = 0; word && little < word_bits;) {
		unsigned width = field->name ? (field++)->width : 1;
		unsigned big = word_bits - little - width;
		unsigned from = to_big ? little : big, to = to_big ? big : little;
		u64 value = pd_bits(word, from, width);

		mirrored |= value << to;
		word ^= value << from;
		little += width;
	}
	return mirrored;
}

u64 pd_bitfields_from_big(u64 word, size_t size, const struct pd_bitfield *bitfields)
{
	return mirror(word, size, bitfields, false);
}

static u64 read_number(struct pd_binary_source *source, const struct pd_item *item)
{
	u64 number = pd_take(&source->cursor, item->size);
	bool big = source->cursor.order == PD_BIG;

	if (item->kind == PD_ITEM_SIGNED)
		return (u64)pd_sign_extend(number, item->size);
	if (item->kind == PD_ITEM_BITFIELDS && big)
		return pd_bitfields_from_big(number, item->size, item->bitfields);
	if (item->kind == PD_ITEM_BITMAP_WORD && big && source->long_size == 4)
		return number << 32 | number >> 32;
	return number;
}

/* Old writers cut the padding, and even the NUL, where the record ends. */
static struct pd_span read_text(struct pd_cursor *cursor, size_t alignment)
{
	struct pd_span text = pd_span_before_nul(pd_cursor_rest(cursor));

	pd_take_bytes(cursor, PD_MIN(pd_round_up(text.size + 1, alignment),
				     PD_MAX(pd_cursor_left(cursor), 1)));
	return text;
}

/* Narrows the cursor to the sized part, and keeps what follows it in the item. */
static void enter_sized(struct pd_cursor *cursor, struct pd_item *item)
{
	struct pd_span inside = pd_take_bytes(cursor, pd_take(cursor, 2) - PD_RECORD_HEADER_SIZE);

	item->bytes = pd_cursor_rest(cursor);
	if (!cursor->overrun)
		*cursor = pd_cursor_over(inside, cursor->order);
}

static void read_item(struct pd_walk_end *self, struct pd_walk *walk, struct pd_item *item)
{
	struct pd_binary_source *source = (struct pd_binary_source *)self;
	struct pd_cursor *cursor = &source->cursor;

	switch (item->kind) {
	case PD_ITEM_UNSIGNED ... PD_ITEM_LENGTH:
		item->number = read_number(source, item);
		break;
	case PD_ITEM_RESERVED:
	case PD_ITEM_BYTES:
		item->bytes = pd_take_bytes(cursor, item->size);
		break;
	case PD_ITEM_TEXT:
		item->bytes = read_text(cursor, item->size);
		break;
	case PD_ITEM_FIXED_TEXT:
		item->bytes = pd_span_before_nul(pd_take_bytes(cursor, item->size));
		break;
	case PD_ITEM_STRING:
		item->bytes = pd_span_before_nul(pd_take_bytes(cursor, pd_take_u32(cursor)));
		break;
	case PD_ITEM_REST:
		item->bytes = pd_take_bytes(cursor, pd_cursor_left(cursor) - item->size);
		break;
	case PD_ITEM_PRESENT:
		item->number = pd_cursor_left(cursor) >= item->size;
		break;
	case PD_ITEM_SIZED:
		enter_sized(cursor, item);
		break;
	case PD_ITEM_SIZED_END:
		*cursor = pd_cursor_over(item->bytes, cursor->order);
		break;
	case PD_ITEM_LIST ... PD_ITEM_END:
		break;
	}
	if (cursor->overrun)
		pd_walk_misfit(walk, item->name);
}

struct pd_binary_source pd_binary_source(struct pd_span bytes, enum pd_order order)
{
	return (struct pd_binary_source){ { read_item }, pd_cursor_over(bytes, order), 8 };
}

static bool write_number(struct pd_binary_sink *sink, size_t size, u64 number)
{
	return pd_append_number(sink->bytes, size, number, sink->order, sink->job);
}

static bool write_padded(struct pd_binary_sink *sink, struct pd_span bytes, size_t size)
{
	return bytes.size <= size && pd_buffer_append(sink->bytes, bytes, sink->job) &&
	       pd_buffer_append_zeros(sink->bytes, size - bytes.size, sink->job);
}

static bool write_string(struct pd_binary_sink *sink, struct pd_span text)
{
	size_t size = pd_round_up(text.size + 1, STRING_ALIGNMENT);

	return write_number(sink, 4, size) && write_padded(sink, text, size);
}

/* Fills in the size field that ends at @body_start. */
static bool close_sized(struct pd_binary_sink *sink, size_t body_start)
{
	size_t size = PD_RECORD_HEADER_SIZE + sink->bytes->count - body_start;

	pd_store(sink->bytes->items + body_start - 2, 2, size, sink->order);
	return size <= UINT16_MAX;
}

static bool write_value(struct pd_binary_sink *sink, struct pd_item *item)
{
	switch (item->kind) {
	case PD_ITEM_BITFIELDS:
		return write_number(sink, item->size,
				    sink->order == PD_BIG ? mirror(item->number, item->size,
								   item->bitfields, true)
							  : item->number);
	case PD_ITEM_RESERVED:
		return pd_buffer_append_zeros(sink->bytes, item->size, sink->job);
	case PD_ITEM_TEXT:
		return write_padded(sink, item->bytes,
				    pd_round_up(item->bytes.size + 1, item->size));
	case PD_ITEM_FIXED_TEXT:
	case PD_ITEM_BYTES:
		return write_padded(sink, item->bytes, item->size);
	case PD_ITEM_STRING:
		return write_string(sink, item->bytes);
	case PD_ITEM_REST:
		return pd_buffer_append(sink->bytes, item->bytes, sink->job);
	case PD_ITEM_SIZED:
		item->number = sink->bytes->count + 2;
		return write_number(sink, 2, 0);
	case PD_ITEM_SIZED_END:
		return close_sized(sink, item->number);
	case PD_ITEM_PRESENT ... PD_ITEM_END:
		return true;
	default:
		return write_number(sink, item->size, item->number);
	}
}

static void write_item(struct pd_walk_end *self, struct pd_walk *walk, struct pd_item *item)
{
	if (!write_value((struct pd_binary_sink *)self, item))
		pd_walk_misfit(walk, item->name);
}

struct pd_binary_sink pd_binary_sink(struct pd_buffer *bytes, enum pd_order order,
				     struct pd_job *job)
{
	return (struct pd_binary_sink){ { write_item }, bytes, order, job };
}
