#include "readers/records/fields.h"

#include "format/layout/dump.h"
#include "readers/records/values.h"

#include <inttypes.h>
#include <json-c/json_object_iterator.h>
#include <stdio.h>

#define PATH_SIZE 256

static struct pd_dump_level *innermost(struct pd_dump_source *source)
{
	return &source->levels[source->depth];
}

/* As jq would name it, such as "branches[2].flags". */
static void name_field(const struct pd_dump_source *source, const char *name, char path[PATH_SIZE])
{
	*path = 0;
	for (size_t depth = 0; depth <= source->depth; depth++) {
		const char *step = depth < source->depth ? source->levels[depth + 1].name : name;
		size_t used = strlen(path);

		if (step)
			snprintf(path + used, PATH_SIZE - used, "%s%s", used ? "." : "", step);
		else
			snprintf(path + used, PATH_SIZE - used, "[%zu]",
				 source->levels[depth].taken - 1);
	}
}

bool pd_dump_refuse(struct pd_dump_source *source, const char *name, const char *fault)
{
	char path[PATH_SIZE];

	name_field(source, name, path);
	return pd_capture_refuse(source->capture, "line %" PRIu64 ": '%s' %s", source->line, path,
				 fault);
}

/* The member @name or, in a list, the next element. NULL if it is missing or null. */
static json_object *peek(struct pd_dump_source *source, const char *name)
{
	const struct pd_dump_level *level = innermost(source);

	return name ? json_object_object_get(level->json, name)
		    : json_object_array_get_idx(level->json, level->taken);
}

static json_object *take(struct pd_dump_source *source, const char *name)
{
	json_object *json = peek(source, name);

	innermost(source)->taken++;
	if (name)
		(void)pd_push(&source->keys, name, source->capture->job);
	return json;
}

static const char *enter(struct pd_dump_source *source, const char *name, json_object *json,
			 json_type type)
{
	if (!json_object_is_type(json, type))
		return type == json_type_array ? "is not an array" : "is not an object";
	source->levels[++source->depth] =
		(struct pd_dump_level){ json, name, 0, source->keys.count };
	return NULL;
}

static bool was_taken(const struct pd_dump_source *source, size_t first_key, const char *key)
{
	for (size_t i = first_key; i < source->keys.count; i++)
		if (!strcmp(source->keys.items[i], key))
			return true;
	return false;
}

static void refuse_stray_key(struct pd_dump_source *source, const struct pd_dump_level *level)
{
	struct json_object_iterator member = json_object_iter_begin(level->json),
				    end = json_object_iter_end(level->json);

	for (; !json_object_iter_equal(&member, &end); json_object_iter_next(&member))
		if (!was_taken(source, level->first_key, json_object_iter_peek_name(&member)))
			pd_dump_refuse(source, json_object_iter_peek_name(&member),
				       "is not a field here; see pdconv-records(5)");
}

/* What is left over is an edit that would otherwise be lost without a word. */
static void leave(struct pd_dump_source *source)
{
	struct pd_dump_level *level = innermost(source);

	if (json_object_is_type(level->json, json_type_object)) {
		if (level->taken != (size_t)json_object_object_length(level->json))
			refuse_stray_key(source, level);
	} else if (level->taken++ < json_object_array_length(level->json)) {
		pd_dump_refuse(source, NULL, "is one element more than the other fields allow");
	}
	source->keys.count = level->first_key;
	source->depth -= source->depth > 0;
}

static u64 read_bitfield(struct pd_dump_source *source, const char *name, unsigned width)
{
	json_object *json = peek(source, name) ? take(source, name) : NULL;
	u64 value = 0;

	if (!json || json_object_is_type(json, json_type_boolean))
		return (u64)json_object_get_boolean(json);
	const char *fault = pd_read_integer(json, width, false, &value);

	if (fault)
		pd_dump_refuse(source, name, fault);
	return value;
}

static const char *read_bitfields(struct pd_dump_source *source, json_object *json,
				  struct pd_item *item)
{
	const char *fault = enter(source, item->name, json, json_type_object);
	unsigned shift = 0;

	if (fault)
		return fault;
	item->number = read_bitfield(source, PD_DUMP_OTHER_BITS, 8 * (unsigned)item->size);
	for (const struct pd_bitfield *field = item->bitfields; field->name;
	     shift += field++->width)
		item->number |= read_bitfield(source, field->name, field->width) << shift;
	leave(source);
	return NULL;
}

static const char *read_length(json_object *json, struct pd_item *item)
{
	/* If it is neither, that is said when its turn comes. */
	item->number = json_object_is_type(json, json_type_array)
			       ? json_object_array_length(json)
			       : (size_t)json_object_get_string_len(json) / 2;
	return item->number > UINT64_MAX >> (64 - 8 * item->size) ? "is too long" : NULL;
}

static const char *read_span(struct pd_dump_source *source, json_object *json, struct pd_item *item)
{
	bool is_text = item->kind != PD_ITEM_BYTES && item->kind != PD_ITEM_REST;
	const char *fault =
		(is_text ? pd_read_text : pd_read_bytes)(json, &item->bytes, source->capture->job);

	if (!fault && item->kind == PD_ITEM_BYTES && item->bytes.size != item->size)
		return item->bytes.size < item->size ? "is too short" : "is too long";
	if (!fault && item->kind == PD_ITEM_FIXED_TEXT && item->bytes.size > item->size)
		return "is too long";
	return fault;
}

static const char *read_value(struct pd_dump_source *source, struct pd_item *item)
{
	json_object *json = (item->kind == PD_ITEM_LENGTH ? peek : take)(source, item->name);

	if (!json)
		return "is missing";
	switch (item->kind) {
	case PD_ITEM_LENGTH:
		return read_length(json, item);
	case PD_ITEM_DOUBLE:
		return pd_read_double(json, &item->number);
	case PD_ITEM_BITFIELDS:
		return read_bitfields(source, json, item);
	case PD_ITEM_TEXT ... PD_ITEM_REST:
		return read_span(source, json, item);
	case PD_ITEM_LIST:
		return enter(source, item->name, json, json_type_array);
	case PD_ITEM_GROUP:
		return enter(source, item->name, json, json_type_object);
	default:
		return pd_read_integer(json, 8 * (unsigned)item->size, item->kind == PD_ITEM_SIGNED,
				       &item->number);
	}
}

static bool is_implied(enum pd_item_kind kind)
{
	return kind == PD_ITEM_RESERVED || kind == PD_ITEM_SIZED || kind == PD_ITEM_SIZED_END;
}

static void read_item(struct pd_walk_end *self, struct pd_walk *walk, struct pd_item *item)
{
	struct pd_dump_source *source = (struct pd_dump_source *)self;
	const char *fault = NULL;

	if (item->kind == PD_ITEM_PRESENT)
		item->number = peek(source, item->name) != NULL;
	else if (item->kind == PD_ITEM_END)
		leave(source);
	else if (item->kind == PD_ITEM_REST && !peek(source, item->name))
		item->bytes = pd_span_of("");
	else if (!is_implied(item->kind))
		fault = read_value(source, item);
	if (fault)
		pd_dump_refuse(source, item->name, fault);
	if (pd_failed(source->capture->job))
		pd_walk_misfit(walk, item->name);
}

struct pd_walk pd_dump_source_start(struct pd_dump_source *source, json_object *object, u64 line)
{
	source->end.visit = read_item;
	source->line = line;
	source->levels[0] = (struct pd_dump_level){ .json = object };
	source->depth = source->keys.count = 0;
	return (struct pd_walk){ .source = &source->end };
}

void pd_dump_source_free(struct pd_dump_source *source)
{
	pd_free(source->keys.items);
}
