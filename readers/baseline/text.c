#include "readers/baseline/text.h"

#include "readers/baseline/baseline.h"
#include "readers/json_piece.h"
#include "readers/source.h"

#include <json-c/json_tokener.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define BYTES_TO_RECOGNIZE 512

/* The tree takes about 1 KiB for each container, and 100 bytes for each other value. */
#define MAX_MEBIBYTES 64
#define MAX_CONTAINERS 250000
#define MAX_VALUES 4000000

static struct pd_span after_mark(struct pd_span text)
{
	return pd_span_starts_with(text, BYTE_ORDER_MARK)
		       ? pd_span_after(text, strlen(BYTE_ORDER_MARK))
		       : text;
}

static bool is_utf16(struct pd_span text)
{
	return text.size >= 4 &&
	       (!memcmp(text.data, "\xff\xfe{\0", 4) || !memcmp(text.data, "\xfe\xff\0{", 4));
}

bool pd_is_baseline(struct pd_input *input)
{
	struct pd_span first_bytes = pd_input_peek(input, BYTES_TO_RECOGNIZE);
	struct pd_span text = after_mark(first_bytes);

	while (text.size && *text.data && strchr(" \t\r\n", *text.data))
		text = pd_span_after(text, 1);
	return is_utf16(first_bytes) ||
	       (pd_span_starts_with(text, "{") && !pd_records_reader.recognizes(first_bytes));
}

static bool is_within_limits(struct pd_span text)
{
	size_t containers = 0, values = 0;
	bool in_string = false;

	for (size_t i = 0; i < text.size; i++) {
		u8 byte = text.data[i];

		in_string ^= byte == '"';
		i += in_string && byte == '\\';
		containers += !in_string && (byte == '{' || byte == '[');
		values += !in_string && byte == ',';
	}
	return containers <= MAX_CONTAINERS && values <= MAX_VALUES;
}

static size_t line_at(struct pd_span text, size_t offset)
{
	size_t line = 1;

	for (size_t i = 0; i < PD_MIN(offset, text.size); i++)
		line += text.data[i] == '\n';
	return line;
}

static json_object *parse(struct pd_capture *capture, json_tokener *tokener, struct pd_span text)
{
	json_tokener_set_flags(tokener, JSON_TOKENER_STRICT);
	enum json_tokener_error fault = json_tokener_continue;
	json_object *root = NULL;
	size_t parsed = 0;

	while (fault == json_tokener_continue && parsed < text.size && !pd_failed(capture->error)) {
		root = pd_json_parse_piece(
			tokener, pd_json_first_piece(pd_span_after(text, parsed)), capture->error);
		fault = json_tokener_get_error(tokener);
		parsed += json_tokener_get_parse_end(tokener);
	}
	if (root && parsed == text.size)
		return root;
	if (fault == json_tokener_continue)
		pd_capture_refuse(capture, "its JSON is cut short; save the report again");
	else
		pd_capture_refuse(capture, "line %zu: it is not valid JSON (%s)",
				  line_at(text, parsed),
				  json_tokener_error_desc(root ? json_tokener_error_parse_unexpected
							       : fault));
	json_object_put(root);
	return NULL;
}

static bool check_text(struct pd_capture *capture, struct pd_span text)
{
	if (capture->damaged)
		return pd_capture_refuse(capture, "%s", capture->notes.items[0].text->text);
	if (is_utf16(text))
		return pd_capture_refuse(capture, "it is UTF-16, as PowerShell's '>' writes; save "
						  "the report with -o, or convert it to UTF-8");
	return (text.size <= MAX_MEBIBYTES << 20 && is_within_limits(text)) ||
	       pd_capture_refuse(capture,
				 "it is past the limits for a saved report (%d MiB, %d objects, %d "
				 "values); save one with 'pdconv report --sort symbol'",
				 MAX_MEBIBYTES, MAX_CONTAINERS, MAX_VALUES);
}

json_object *pd_baseline_parse(struct pd_input *input)
{
	struct pd_capture *capture = input->capture;
	struct pd_span text = pd_input_peek(input, (MAX_MEBIBYTES << 20) + 1);

	if (pd_failed(capture->error) || !check_text(capture, text))
		return NULL;
	json_tokener *tokener = json_tokener_new();

	if (!tokener) {
		(void)pd_no_memory(capture->error);
		return NULL;
	}
	json_object *root = parse(capture, tokener, after_mark(text));

	json_tokener_free(tokener);
	return root;
}
