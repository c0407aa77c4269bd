#include "format/layout/walk.h"

void pd_walk_misfit(struct pd_walk *walk, const char *name)
{
	if (!walk->misfit)
		walk->misfit = name ? name : "a list element";
}

void pd_walk_item(struct pd_walk *walk, struct pd_item *item)
{
	if (walk->source && !walk->misfit)
		walk->source->visit(walk->source, walk, item);
	if (walk->sink && !walk->misfit)
		walk->sink->visit(walk->sink, walk, item);
	if (walk->misfit) {
		item->number = 0;
		item->bytes = pd_span_of("");
	}
}

u64 pd_walk_number(struct pd_walk *walk, enum pd_item_kind kind, const char *name, size_t size,
		   u64 value)
{
	struct pd_item item = { .kind = kind, .name = name, .size = size, .number = value };

	pd_walk_item(walk, &item);
	return item.number;
}

#define DEFINE_NUMBER_WALK(function, type, kind)                                                   \
	type function(struct pd_walk *walk, const char *name, typeof(type) *value)                 \
	{                                                                                          \
		u64 number =                                                                       \
			pd_walk_number(walk, kind, name, sizeof(type), value ? (u64)*value : 0);   \
		if (value)                                                                         \
			*value = (type)number;                                                     \
		return (type)number;                                                               \
	}

DEFINE_NUMBER_WALK(pd_walk_u64, u64, PD_ITEM_UNSIGNED)
DEFINE_NUMBER_WALK(pd_walk_hex, u64, PD_ITEM_HEX)
DEFINE_NUMBER_WALK(pd_walk_s64, s64, PD_ITEM_SIGNED)
DEFINE_NUMBER_WALK(pd_walk_u32, u32, PD_ITEM_UNSIGNED)
DEFINE_NUMBER_WALK(pd_walk_s32, s32, PD_ITEM_SIGNED)
DEFINE_NUMBER_WALK(pd_walk_u16, u16, PD_ITEM_UNSIGNED)
DEFINE_NUMBER_WALK(pd_walk_u8, u8, PD_ITEM_UNSIGNED)

u64 pd_walk_bitfields(struct pd_walk *walk, const char *name, size_t size,
		      const struct pd_bitfield *bitfields, u64 value)
{
	struct pd_item item = { PD_ITEM_BITFIELDS, name, size, value, .bitfields = bitfields };

	pd_walk_item(walk, &item);
	return item.number;
}

u64 pd_walk_length(struct pd_walk *walk, const char *name, size_t size, u64 length)
{
	return pd_walk_number(walk, PD_ITEM_LENGTH, name, size, length);
}

struct pd_span pd_walk_span(struct pd_walk *walk, enum pd_item_kind kind, const char *name,
			    u64 size, struct pd_span *value)
{
	struct pd_item item = { .kind = kind, .name = name, .size = PD_MIN(size, SIZE_MAX) };

	if (value)
		item.bytes = *value;
	pd_walk_item(walk, &item);
	if (value)
		*value = item.bytes;
	return item.bytes;
}

void pd_walk_string(struct pd_walk *walk, const char *name, struct pd_span *text)
{
	pd_walk_span(walk, PD_ITEM_STRING, name, 0, text);
}

void pd_walk_reserved(struct pd_walk *walk, size_t size)
{
	pd_walk_span(walk, PD_ITEM_RESERVED, "padding", size, NULL);
}

bool pd_walk_has(struct pd_walk *walk, const char *name, size_t size)
{
	return pd_walk_number(walk, PD_ITEM_PRESENT, name, size, true);
}

void pd_walk_begin(struct pd_walk *walk, enum pd_item_kind kind, const char *name)
{
	pd_walk_number(walk, kind, name, 0, 0);
}

void pd_walk_end(struct pd_walk *walk)
{
	pd_walk_number(walk, PD_ITEM_END, NULL, 0, 0);
}

void pd_walk_yield(struct pd_walk *walk, const void *element)
{
	if (walk->on_element && !walk->misfit)
		walk->on_element(walk->context, element);
}

u64 pd_walk_list_start(struct pd_walk *walk, const char *name, u64 count)
{
	pd_walk_begin(walk, PD_ITEM_LIST, name);
	return count;
}

bool pd_walk_list_continues(struct pd_walk *walk, bool more)
{
	if (!more)
		pd_walk_end(walk);
	return more && !walk->misfit;
}

void pd_walk_numbers(struct pd_walk *walk, enum pd_item_kind kind, const char *name, size_t size,
		     u64 count)
{
	pd_walk_list(walk, name, count) {
		u64 number = pd_walk_number(walk, kind, NULL, size, 0);

		pd_walk_yield(walk, &number);
	}
}
