#include "writers/json/tree.h"

#include "format/base/allowance.h"
#include "format/base/text.h"

#include <errno.h>
#include <math.h>

#define BYTES_PER_OBJECT 1000 /* that json-c takes, with a few members */

json_object *pd_json_add(json_object *parent, const char *key, json_object *child,
			 struct pd_job *job)
{
	if (parent && child &&
	    !(json_object_is_type(parent, json_type_array)
		      ? json_object_array_add(parent, child)
		      : json_object_object_add(parent, key, child)))
		return child;
	json_object_put(child);
	pd_no_memory(job);
	return NULL;
}

json_object *pd_json_add_object(json_object *parent, const char *key, struct pd_job *job)
{
	return pd_spend(job, BYTES_PER_OBJECT)
		       ? pd_json_add(parent, key, json_object_new_object(), job)
		       : NULL;
}

static json_object *new_text(struct pd_value value, struct pd_job *job)
{
	PD_SCOPED(pd_buffer_free) struct pd_buffer plain = { 0 }, valid = { 0 };

	if (!pd_append_value(&plain, value, '.', job) ||
	    !pd_append_utf8(&valid, pd_buffer_span(&plain), job))
		return NULL;
	const char *text = pd_buffer_text(&valid);

	if (value.kind == PD_REAL || value.kind == PD_SECONDS)
		return json_object_new_double_s(
			value.kind == PD_REAL ? value.real
					      : (double)value.signed_number / PD_NS_PER_SECOND,
			text);
	return json_object_new_string_len(text, (int)valid.count);
}

static json_object *new_value(struct pd_value value, struct pd_job *job)
{
	switch (value.kind) {
	case PD_UNSIGNED:
		return json_object_new_uint64(value.number);
	case PD_SIGNED:
		return json_object_new_int64(value.signed_number);
	case PD_BOOLEAN:
		return json_object_new_boolean(value.number != 0);
	case PD_LIST:
		return json_object_new_array();
	default:
		return new_text(value, job);
	}
}

void pd_json_add_value(json_object *parent, const char *key, struct pd_value value,
		       struct pd_job *job)
{
	if (pd_failed(job) || value.kind == PD_ABSENT ||
	    (value.kind == PD_REAL && !isfinite(value.real)))
		return;
	json_object *child = pd_json_add(parent, key, new_value(value, job), job);

	for (u32 i = 0; value.kind == PD_LIST && i < value.size; i++)
		pd_json_add_value(child, NULL, value.elements[i], job);
}

void pd_json_add_text(json_object *parent, const char *key, const char *text, struct pd_job *job)
{
	pd_json_add_value(parent, key, pd_text_value(text), job);
}

struct pd_span pd_json_text(json_object *tree, bool pretty, struct pd_job *job)
{
	int flags = JSON_C_TO_STRING_NOSLASHESCAPE |
		    (pretty ? JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED : 0);
	size_t size = 0;

	errno = 0;
	const char *text = tree && !pd_failed(job)
				   ? json_object_to_json_string_length(tree, flags, &size)
				   : NULL;

	/* json-c goes on without the pieces that it found no room for. */
	if (text && errno != ENOMEM)
		return (struct pd_span){ (const u8 *)text, size };
	pd_no_memory(job);
	return pd_span_of("");
}

bool pd_json_escape(void *job, struct pd_span text, struct pd_buffer *escaped)
{
	PD_AUTO_JSON json_object *string = new_text(pd_span_value(PD_TEXT, text), job);

	return pd_buffer_append(escaped, pd_json_text(string, false, job), job) && !pd_failed(job);
}

/* Only those that are set, beside the other fields. */
static void add_bitfields(json_object *parent, const struct pd_item *item, struct pd_job *job)
{
	unsigned shift = 0;

	for (const struct pd_bitfield *field = item->bitfields; field->name;
	     shift += field++->width) {
		u64 value = pd_bits(item->number, shift, field->width);

		if (value || field->width > 1)
			pd_json_add_value(
				parent, field->name,
				pd_number(field->width > 1 ? PD_UNSIGNED : PD_BOOLEAN, value), job);
	}
}

static struct pd_value value_of_item(const struct pd_item *item)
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

static void add_item(struct pd_walk_end *self, struct pd_walk *walk, struct pd_item *item)
{
	struct pd_json_sink *sink = (struct pd_json_sink *)self;
	json_object *parent = sink->open[sink->depth];

	if (item->kind == PD_ITEM_LIST)
		sink->open[++sink->depth] = pd_json_add_array(parent, item->name, sink->job);
	else if (item->kind == PD_ITEM_GROUP)
		sink->open[++sink->depth] = pd_json_add_object(parent, item->name, sink->job);
	else if (item->kind == PD_ITEM_END)
		sink->depth--;
	else if (item->kind == PD_ITEM_BITFIELDS)
		add_bitfields(parent, item, sink->job);
	else
		pd_json_add_value(parent, item->name, value_of_item(item), sink->job);
	if (pd_failed(sink->job))
		pd_walk_misfit(walk, item->name);
}

struct pd_json_sink pd_json_sink(json_object *object, struct pd_job *job)
{
	return (struct pd_json_sink){ { add_item }, job, { object }, 0 };
}
