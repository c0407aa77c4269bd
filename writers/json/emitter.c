#include "writers/json/emitter.h"

#include "format/base/digits.h"
#include "format/base/text.h"

#include <math.h>

#define LONGEST_ESCAPE 6

static bool escape(void *context, struct pd_span text, struct pd_buffer *escaped)
{
	static const char special[] = "\b\f\n\r\t\"\\", letters[] = "bfnrt\"\\";
	struct pd_json *json = context;
	struct pd_job *job = json->output->job;

	json->valid.count = 0;
	if (!pd_append_utf8(&json->valid, text, job))
		return false;
	char *out = (char *)pd_buffer_extend(escaped, LONGEST_ESCAPE * json->valid.count + 2, job);

	if (!out)
		return false;
	*out++ = '"';
	pd_for_each(byte, &json->valid) {
		const char *found = *byte ? strchr(special, *byte) : NULL;

		if (found)
			out = mempcpy(out, (char[]){ '\\', letters[found - special] }, 2);
		else if (*byte < ' ' || (*byte == '<' && json->escapes_markup))
			out = pd_put_hex_bytes(pd_put_literal(out, "\\u00"),
					       (struct pd_span){ byte, 1 });
		else
			*out++ = (char)*byte;
	}
	*out++ = '"';
	escaped->count = (size_t)((u8 *)out - escaped->items);
	return true;
}

void pd_json_init(struct pd_json *json, struct pd_output *output, unsigned indented_depth)
{
	*json = (struct pd_json){ .output = output,
				  .indented_depth = indented_depth,
				  .names = {
					  .escape = escape, .context = json, .job = output->job } };
}

void pd_json_free(struct pd_json *json)
{
	pd_name_cache_free(&json->names);
	pd_buffer_free(&json->plain);
	pd_buffer_free(&json->valid);
}

static inline bool is_indented(const struct pd_json *json)
{
	return json->depth && json->depth <= json->indented_depth;
}

static inline char *put_line_break(struct pd_json *json, char *out, unsigned level)
{
	if (!is_indented(json) && !json->breaks_line)
		return out;
	*out++ = '\n';
	json->breaks_line = false;
	for (unsigned i = 0; is_indented(json) && i < level; i++)
		out = pd_put_literal(out, "  ");
	return out;
}

static inline char *put_colon(const struct pd_json *json, char *out)
{
	return pd_put_literal(out, ": ") - !is_indented(json);
}

char *pd_json_start(struct pd_json *json, const char *key)
{
	char *out = pd_output_room(json->output);

	if (json->depth && json->has_member)
		*out++ = ',';
	out = put_line_break(json, out, json->depth);
	if (key && json->depth && json->closers[json->depth - 1] == '}')
		out = put_colon(json, pd_put_literal(stpcpy(pd_put_literal(out, "\""), key), "\""));
	json->has_member = true;
	return json->output->next = out;
}

static void enter(struct pd_json *json, const char brackets[2])
{
	pd_output_char(json->output, brackets[0]);
	json->closers[json->depth++] = brackets[1];
	json->has_member = false;
}

void pd_json_open(struct pd_json *json, const char *key, const char brackets[2])
{
	pd_json_start(json, key);
	enter(json, brackets);
}

void pd_json_close(struct pd_json *json)
{
	json->output->next = put_line_break(json, pd_output_room(json->output), json->depth - 1);
	pd_output_char(json->output, json->closers[--json->depth]);
	json->has_member = true;
}

static void write_scalar(struct pd_json *json, struct pd_value value)
{
	const char *quote = value.kind == PD_BYTES || value.kind == PD_HEX ? "\"" : "";

	json->plain.count = 0;
	pd_append_value(&json->plain, value, '.', json->output->job);
	pd_output_text(json->output, quote);
	pd_output_write(json->output, json->plain.count || *quote ? pd_buffer_span(&json->plain)
								  : pd_span_of("null"));
	pd_output_text(json->output, quote);
}

void pd_json_write_value(struct pd_json *json, struct pd_value value)
{
	if (value.kind == PD_UNSIGNED) {
		json->output->next = pd_put_unsigned(pd_output_room(json->output), value.number);
	} else if (value.kind == PD_NAME) {
		pd_output_write(json->output, pd_escaped(&json->names, value.name));
	} else if (value.kind == PD_TEXT) {
		pd_output_write(json->output, pd_escape_once(&json->names, pd_value_span(value)));
	} else if (value.kind == PD_LIST) {
		enter(json, "[]");
		for (u32 i = 0; i < value.size; i++)
			pd_json_add(json, NULL, value.elements[i]);
		pd_json_close(json);
	} else {
		write_scalar(json, value);
	}
}

static bool is_left_out(struct pd_value value)
{
	return value.kind == PD_ABSENT || (value.kind == PD_REAL && !isfinite(value.real));
}

void pd_json_add(struct pd_json *json, const char *key, struct pd_value value)
{
	if (is_left_out(value))
		return;
	pd_json_start(json, key);
	pd_json_write_value(json, value);
}

void pd_json_add_foreign(struct pd_json *json, struct pd_value key, struct pd_value value)
{
	if (is_left_out(value))
		return;
	pd_json_add(json, NULL, key);
	json->output->next = put_colon(json, pd_output_room(json->output));
	pd_json_write_value(json, value);
}

char *pd_put_exact_real(char *out, double real)
{
	char *end = out + sprintf(out, "%.17g", real), *point = strpbrk(out, ".,");

	/* printf takes its decimal point from the locale of the program that embeds us. */
	if (point)
		*point = '.';
	return point || strchr(out, 'e') ? end : pd_put_literal(end, ".0");
}
