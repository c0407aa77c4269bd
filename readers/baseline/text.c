#include "readers/baseline/text.h"

#include "format/base/text.h"
#include "readers/baseline/baseline.h"
#include "readers/json_piece.h"
#include "readers/source.h"

#define BYTES_TO_RECOGNIZE 512

#define MAX_MEBIBYTES 64
#define MAX_CONTAINERS 250000
#define MAX_VALUES 4000000

static struct pd_span after_mark(struct pd_span text)
{
	return pd_span_starts_with(text, PD_BYTE_ORDER_MARK)
		       ? pd_span_after(text, strlen(PD_BYTE_ORDER_MARK))
		       : text;
}

static bool is_utf16(struct pd_span text)
{
	return text.size >= 4 &&
	       (!memcmp(text.data, "\xff\xfe{\0", 4) || !memcmp(text.data, "\xfe\xff\0{", 4));
}

static size_t skip_blanks(struct pd_span text, size_t offset)
{
	while (offset < text.size && text.data[offset] && strchr(" \t\r\n", text.data[offset]))
		offset++;
	return offset;
}

/* Moves *@offset past @token and the blanks before it, if that is what comes next. */
static bool take(struct pd_span text, size_t *offset, const char *token)
{
	size_t start = skip_blanks(text, *offset);

	if (!pd_span_starts_with(pd_span_after(text, start), token))
		return false;
	*offset = start + strlen(token);
	return true;
}

bool pd_is_baseline(struct pd_input *input)
{
	struct pd_span first_bytes = pd_input_peek(input, BYTES_TO_RECOGNIZE);

	return is_utf16(first_bytes) || (take(after_mark(first_bytes), &(size_t){ 0 }, "{") &&
					 !pd_records_reader.recognizes(first_bytes));
}

/* Finds the rows. False if the text is past the limits. */
static bool survey(struct pd_baseline_text *text)
{
	struct pd_span bytes = text->bytes;
	size_t containers = 0, values = 0, depth = 0;
	bool in_string = false;

	for (size_t i = 0; i < bytes.size; i++) {
		u8 byte = bytes.data[i];
		size_t next = i;

		if (byte == '"' && !in_string && depth == 1 && take(bytes, &next, "\"rows\"") &&
		    take(bytes, &next, ":") && take(bytes, &next, "[")) {
			text->rows_start = next;
			text->rows_end = bytes.size;
		}
		in_string ^= byte == '"';
		i += in_string && byte == '\\';
		if (in_string)
			continue;
		values += byte == ',';
		if (byte == '{' || byte == '[') {
			containers++;
			depth++;
		} else if ((byte == '}' || byte == ']') && depth && --depth == 1) {
			text->rows_end = PD_MIN(text->rows_end, i);
		}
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

static bool refuse_at(struct pd_baseline_text *text, size_t offset, enum json_tokener_error fault)
{
	if (fault == json_tokener_continue)
		return pd_capture_refuse(text->capture,
					 "its JSON is cut short; save the report again");
	return pd_capture_refuse(text->capture, "line %zu: it is not valid JSON (%s)",
				 line_at(text->bytes, offset), json_tokener_error_desc(fault));
}

/* Parses the value at *@offset, as if the rows were not there. */
static enum json_tokener_error parse(struct pd_baseline_text *text, size_t *offset,
				     json_object **value)
{
	struct pd_job *job = text->capture->job;
	enum json_tokener_error fault = json_tokener_continue;
	u64 weight = 0;

	json_object_put(*value);
	*value = NULL;
	json_tokener_reset(text->tokener);
	while (fault == json_tokener_continue && *offset < text->bytes.size && !pd_failed(job)) {
		bool is_before_rows = *offset < text->rows_start;
		struct pd_span piece = pd_json_first_piece((struct pd_span){
			text->bytes.data + *offset,
			(is_before_rows ? text->rows_start : text->bytes.size) - *offset });
		weight += pd_json_weight(piece);
		if (!pd_budget_has_room(job, weight * PD_BYTES_PER_JSON_VALUE))
			break;
		*value = pd_json_parse_piece(text->tokener, piece, job);
		fault = json_tokener_get_error(text->tokener);
		*offset += json_tokener_get_parse_end(text->tokener);
		if (is_before_rows && *offset == text->rows_start && fault == json_tokener_continue)
			*offset = text->rows_end;
	}
	return fault;
}

bool pd_baseline_next_row(struct pd_baseline_text *text, size_t *offset)
{
	size_t next = skip_blanks(text->bytes, *offset);

	if (next == text->rows_end && take(text->bytes, &next, "]"))
		return false;
	if (*offset != text->rows_start && next < text->bytes.size &&
	    !take(text->bytes, &next, ","))
		return refuse_at(text, next, json_tokener_error_parse_array);
	enum json_tokener_error fault = parse(text, &next, &text->row);

	*offset = next;
	return fault == json_tokener_success ? !pd_failed(text->capture->job)
					     : refuse_at(text, next, fault);
}

static bool parse_root(struct pd_baseline_text *text)
{
	size_t end = 0;
	enum json_tokener_error fault = parse(text, &end, &text->root);

	if (text->root && end == text->bytes.size)
		return true;
	/* A fault among the rows comes first, and may have hidden where they end. */
	for (size_t offset = text->rows_start; offset && offset <= end;)
		if (!pd_baseline_next_row(text, &offset))
			break;
	return refuse_at(text, end, text->root ? json_tokener_error_parse_unexpected : fault);
}

static bool check_text(struct pd_baseline_text *text)
{
	struct pd_capture *capture = text->capture;

	if (capture->notes.has_damage)
		return pd_capture_refuse(capture, "%s", capture->notes.items[0].text->text);
	if (is_utf16(text->bytes))
		return pd_capture_refuse(capture, "it is UTF-16, as PowerShell's '>' writes; save "
						  "the report with -o, or convert it to UTF-8");
	return (text->bytes.size <= MAX_MEBIBYTES << 20 && survey(text)) ||
	       pd_capture_refuse(capture,
				 "it is past the limits for a saved report (%d MiB, %d objects, %d "
				 "values); save one with 'pdconv report --sort symbol'",
				 MAX_MEBIBYTES, MAX_CONTAINERS, MAX_VALUES);
}

bool pd_baseline_parse(struct pd_baseline_text *text, struct pd_input *input)
{
	struct pd_job *job = input->capture->job;

	text->capture = input->capture;
	text->bytes = after_mark(
		pd_input_peek(input, (MAX_MEBIBYTES << 20) + sizeof(PD_BYTE_ORDER_MARK)));
	if (pd_failed(job) || !check_text(text))
		return false;
	text->tokener = json_tokener_new();
	return text->tokener ? parse_root(text) : pd_no_memory(job);
}

void pd_baseline_text_free(struct pd_baseline_text *text)
{
	json_object_put(text->root);
	json_object_put(text->row);
	if (text->tokener)
		json_tokener_free(text->tokener);
}
