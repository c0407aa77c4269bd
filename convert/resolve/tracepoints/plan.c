#include "convert/resolve/tracepoints/plan.h"

bool pd_locate_tracepoint_field(const struct pd_tracepoint_field *field, struct pd_span raw,
				enum pd_order order, struct pd_span *bytes)
{
	size_t offset = field->offset, size = field->size;

	if (offset > raw.size || size > raw.size - offset)
		return false;
	if (field->place == PD_TO_THE_END) {
		size = raw.size - offset;
	} else if (field->place != PD_IN_PLACE) {
		if (size != sizeof(u32))
			return false;
		u32 location = pd_load_u32(raw.data + offset, order);

		offset = (location & 0xffff) + (field->place == PD_LOCATED ? 0 : offset + size);
		size = location >> 16;
		if (offset > raw.size || size > raw.size - offset)
			return false;
	}
	*bytes = (struct pd_span){ raw.data + offset, size };
	return true;
}

#ifndef PD_HAVE_TRACEEVENT

void pd_plan_tracepoint(struct pd_tracepoint_plan *plan, struct pd_event *event,
			struct pd_span format, unsigned long_size, struct pd_capture *capture)
{
	pd_capture_warn(capture, "tracepoint fields stay raw bytes: decoding them needs a pdconv "
				 "built with libtraceevent-dev");
}

#else

#include <traceevent/event-parse.h>

/* libtraceevent keeps the text that it is parsing in globals. */
static pthread_mutex_t library_lock = PTHREAD_MUTEX_INITIALIZER;

static bool is_word_size(unsigned size)
{
	return size == 1 || size == 2 || size == 4 || size == 8;
}

/* Whether the C type has @word as one of its words. */
static bool mentions(const char *type, const char *word)
{
	for (size_t length; *type; type += length + (type[length] != 0)) {
		length = strcspn(type, " [*");
		if (pd_span_is((struct pd_span){ (const u8 *)type, length }, word))
			return true;
	}
	return false;
}

/* The type is a surer guide than the length, which may be an expression or left out. */
static unsigned element_size(const struct tep_format_field *field, unsigned long_size)
{
	static const struct {
		char word[10];
		u8 size;
	} types[] = { { "char", 1 },  { "bool", 1 },	 { "u8", 1 },	 { "s8", 1 },
		      { "__u8", 1 },  { "uint8_t", 1 },	 { "short", 2 }, { "u16", 2 },
		      { "s16", 2 },   { "__u16", 2 },	 { "u32", 4 },	 { "s32", 4 },
		      { "__u32", 4 }, { "uint32_t", 4 }, { "u64", 8 },	 { "s64", 8 },
		      { "__u64", 8 }, { "uint64_t", 8 }, { "int", 4 } };

	if (strstr(field->type, "long long"))
		return 8;
	if ((field->flags & TEP_FIELD_IS_POINTER) || mentions(field->type, "long") ||
	    mentions(field->type, "cpumask_t"))
		return long_size;
	for (size_t i = 0; i < PD_COUNT(types); i++)
		if (mentions(field->type, types[i].word))
			return types[i].size;
	if (!field->arraylen || mentions(field->type, "struct"))
		return 0;
	return (unsigned)field->size % field->arraylen ? 0
						       : (unsigned)field->size / field->arraylen;
}

static enum pd_field_place place_of(const struct tep_format_field *field)
{
	if (pd_starts_with(field->type, "__rel_loc"))
		return PD_LOCATED_RELATIVE;
	if (pd_starts_with(field->type, "__data_loc"))
		return PD_LOCATED;
	return field->size ? PD_IN_PLACE : PD_TO_THE_END;
}

static struct pd_tracepoint_field plan_field(const struct tep_format_field *field,
					     unsigned long_size)
{
	struct pd_tracepoint_field planned = { (u32)field->offset, (u32)field->size,
					       place_of(field), .kind = PD_BYTES };
	bool is_array = planned.place != PD_IN_PLACE || (field->flags & TEP_FIELD_IS_ARRAY);
	bool is_pointer = field->flags & TEP_FIELD_IS_POINTER;
	unsigned width = is_array ? element_size(field, long_size) : planned.size;

	if (is_array && !is_pointer && mentions(field->type, "char") &&
	    !mentions(field->type, "unsigned")) {
		planned.kind = PD_TEXT;
	} else if (is_word_size(width)) {
		planned.kind = is_pointer			    ? PD_HEX
			       : field->flags & TEP_FIELD_IS_SIGNED ? PD_SIGNED
								    : PD_UNSIGNED;
		planned.element_size = is_array ? (u8)width : 0;
	}
	return planned;
}

/* A few formats use a name twice, which a JSON object cannot. */
static const struct pd_name *unique_name(struct pd_hash *uses, const char *text,
					 struct pd_capture *capture)
{
	const struct pd_name *name = pd_intern_text(capture->job, text);
	struct pd_hash_entry *used = name ? pd_hash_add(uses, name->id, 0, capture->job) : NULL;

	if (!used)
		return NULL;
	return used->number++
		       ? pd_intern_format(capture->job, "%s#%u", text, (unsigned)used->number)
		       : name;
}

static void add_field(struct pd_tracepoint_plan *plan, struct pd_event *event,
		      const struct pd_name *name, struct pd_tracepoint_field field,
		      struct pd_capture *capture)
{
	if (name && pd_push(&event->dynamic_names[PD_TRACEPOINT_FIELDS], name, capture->job))
		(void)pd_push(&plan->fields, field, capture->job);
}

static void plan_fields(struct pd_tracepoint_plan *plan, struct pd_event *event,
			const struct tep_format_field *fields, unsigned long_size,
			struct pd_capture *capture)
{
	PD_SCOPED(pd_hash_free) struct pd_hash uses = { 0 };
	struct pd_tracepoint_field payload = { .place = PD_TO_THE_END, .kind = PD_BYTES };
	bool has_payload = false;

	for (const struct tep_format_field *field = fields; field; field = field->next) {
		add_field(plan, event, unique_name(&uses, field->name, capture),
			  plan_field(field, long_size), capture);
		/* The EventHeader convention of user events declares only its header. */
		has_payload |= !strcmp(field->name, "eventheader_flags");
		payload.offset = (u32)field->offset + (u32)field->size;
	}
	if (has_payload)
		add_field(plan, event, unique_name(&uses, "payload", capture), payload, capture);
}

/* Cuts off a final "[...]". Returns it if it holds a plain number, else "[]"; "" if none. */
static const char *cut_dimension(char *declaration, char dimension[static 16])
{
	/* "__data_loc char[] name" has brackets too, but a space after them. */
	char *type_end = strstr(declaration, "[] ");
	char *name_end = strchr(type_end ? type_end + 1 : declaration, '[');
	int length = 0;

	if (!name_end || !pd_ends_with(name_end, "]"))
		return "";
	sscanf(name_end, "[%*7[0-9]]%n", &length);
	snprintf(dimension, 16, "%s", length && !name_end[length] ? name_end : "[]");
	*name_end = 0;
	return dimension;
}

/* Leaves only words and stars. False unless that makes a type and then a name. */
static bool simplify(char *declaration)
{
	size_t length = strlen(declaration), name_start = 0;

	for (size_t i = 0; i < length; i++) {
		if (strchr(PD_WORD_CHARACTERS, declaration[i]))
			continue;
		declaration[i] = declaration[i] == '*' ? '*' : ' ';
		name_start = i + 1;
	}
	return name_start && name_start < length && strchr(PD_WORD_CHARACTERS, *declaration);
}

/* Appends @line in its plainest form. False if it declares no field. */
static bool restate_field(struct pd_buffer *text, const char *line, struct pd_job *job)
{
	char declaration[256], dimension[16], offset[8], size[8], is_signed[2] = "0";

	if (sscanf(line, " field: %255[^;]; offset:%7[0-9]; size:%7[0-9]; signed:%1[01];",
		   declaration, offset, size, is_signed) < 3)
		return false;
	const char *suffix = cut_dimension(declaration, dimension);

	if (!simplify(declaration))
		return false;
	PD_AUTO_FREE char *restated =
		pd_format(job, "\tfield:%s%s;\toffset:%s;\tsize:%s;\tsigned:%s;\n", declaration,
			  suffix, offset, size, is_signed);

	return restated && pd_buffer_append(text, pd_span_of(restated), job);
}

/*
 * libtraceevent trusts its input and leaks when it is wrong. So it gets only well-formed fields,
 * all in one group, and neither the name nor the C expression that prints the event.
 */
static bool restate(struct pd_buffer *text, struct pd_span format, struct pd_job *job)
{
	PD_AUTO_FREE char *copy =
		pd_format(job, "%.*s", (int)PD_MIN(format.size, PD_LONGEST_FORMAT),
			  (const char *)format.data);
	char *rest = copy ? strstr(copy, "\nformat:\n") : NULL;

	if (!rest || !pd_buffer_append(text, pd_span_of("name: event\nID: 1\nformat:\n"), job))
		return false;
	rest += strlen("\nformat:\n");
	for (const char *line; (line = strsep(&rest, "\n"));) {
		if (pd_starts_with(line, "print fmt:"))
			return pd_buffer_append(text, pd_span_of("\n\nprint fmt: \"\"\n"), job);
		if (*line && !restate_field(text, line, job))
			return false;
	}
	return false;
}

void pd_plan_tracepoint(struct pd_tracepoint_plan *plan, struct pd_event *event,
			struct pd_span format, unsigned long_size, struct pd_capture *capture)
{
	PD_SCOPED(pd_buffer_free) struct pd_buffer text = { 0 };

	pthread_mutex_lock(&library_lock);
	struct tep_handle *parser = tep_alloc();
	struct tep_event *parsed = NULL;

	tep_set_loglevel(TEP_LOG_NONE);
	if (!parser)
		pd_no_memory(capture->job);
	else if (restate(&text, format, capture->job) &&
		 !tep_parse_format(parser, &parsed, pd_buffer_text(&text), text.count, "system"))
		plan_fields(plan, event, parsed->format.common_fields, long_size, capture);
	else
		pd_capture_warn(capture,
				"the format of %s is not understood, so it stays raw bytes",
				event->name->text);
	pd_memory_remains(capture->job);
	tep_free(parser);
	pthread_mutex_unlock(&library_lock);
}

#endif
