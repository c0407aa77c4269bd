#include "readers/records/objects.h"

#include "format/base/text.h"
#include "readers/json_piece.h"

#include <inttypes.h>
#include <limits.h>

#define MAX_VALUES 2000000

struct pd_span pd_skip_to_json(struct pd_span text)
{
	if (pd_span_starts_with(text, PD_BYTE_ORDER_MARK))
		text = pd_span_after(text, strlen(PD_BYTE_ORDER_MARK));
	while (text.size && *text.data && strchr(" \t\r\n", *text.data))
		text = pd_span_after(text, 1);
	return text;
}

/* With its newline; 0 at the end. */
static size_t measure_line(struct pd_input *input)
{
	for (size_t searched = 0;;) {
		struct pd_span text = pd_input_peek(input, (u64)searched + 1);
		const u8 *end = memchr(text.data + searched, '\n', text.size - searched);

		if (end)
			return (size_t)(end + 1 - text.data);
		if (text.size == searched || text.size > INT_MAX)
			return text.size;
		searched = text.size;
	}
}

/* The rest of this line or, if there is none, the next. Empty at the end. */
static struct pd_span peek_line(struct pd_object_stream *stream)
{
	if (!stream->left_in_line) {
		stream->left_in_line = measure_line(stream->input);
		stream->lines_begun++;
	}
	if (stream->left_in_line > INT_MAX) {
		pd_capture_refuse(stream->input->capture,
				  "line %" PRIu64 ": it is longer than the limit of 2 GiB",
				  stream->lines_begun);
		return pd_span_of("");
	}
	/* json-c copies it. */
	if (!pd_budget_has_room(stream->input->capture->job, 2 * (u64)stream->left_in_line))
		return pd_span_of("");
	return (struct pd_span){ pd_input_peek(stream->input, 0).data, stream->left_in_line };
}

static void consume(struct pd_object_stream *stream, size_t size)
{
	pd_input_skip(stream->input, size);
	stream->left_in_line -= size;
}

static bool find_start(struct pd_object_stream *stream)
{
	for (struct pd_span line; (line = peek_line(stream)).size;) {
		struct pd_span rest = pd_skip_to_json(line);

		consume(stream, line.size - rest.size);
		if (!rest.size)
			continue;
		stream->line = stream->lines_begun;
		stream->offset = stream->input->offset;
		stream->values = 0;
		return *rest.data == '{' ||
		       pd_capture_refuse(stream->input->capture,
					 "line %" PRIu64 ": expected a JSON object%s", stream->line,
					 *rest.data == '[' ? ", not an array; use jq -c '.[]'"
							   : "");
	}
	return false;
}

static bool count_values(struct pd_object_stream *stream, struct pd_span text)
{
	stream->values += pd_json_weight(text);
	return stream->values <= MAX_VALUES ||
	       pd_capture_refuse(stream->input->capture,
				 "line %" PRIu64 ": it has more values than the limit of %d",
				 stream->line, MAX_VALUES);
}

/* False if it needs more, or after a failure. */
static bool parse_some(struct pd_object_stream *stream, struct pd_span line)
{
	struct pd_capture *capture = stream->input->capture;

	line = pd_json_first_piece(line);
	if (!count_values(stream, line))
		return false;
	stream->object = pd_json_parse_piece(stream->tokener, line, capture->job);
	enum json_tokener_error fault = json_tokener_get_error(stream->tokener);

	if (pd_failed(capture->job))
		return false;
	if (!stream->object && fault != json_tokener_continue)
		return pd_capture_refuse(capture, "line %" PRIu64 ": it is not valid JSON (%s)",
					 stream->line, json_tokener_error_desc(fault));
	consume(stream, stream->object ? json_tokener_get_parse_end(stream->tokener) : line.size);
	return stream->object;
}

bool pd_next_object(struct pd_object_stream *stream)
{
	struct pd_capture *capture = stream->input->capture;

	json_object_put(stream->object);
	stream->object = NULL;
	if (!stream->tokener && !(stream->tokener = json_tokener_new()))
		return pd_no_memory(capture->job);
	if (!find_start(stream))
		return false;
	for (struct pd_span line; !pd_failed(capture->job) && (line = peek_line(stream)).size;)
		if (parse_some(stream, line))
			return true;
	if (!pd_failed(capture->job))
		pd_capture_damage(capture, stream->offset,
				  "the dump is cut short inside line %" PRIu64
				  "; all before it was saved",
				  stream->line);
	return false;
}

void pd_object_stream_close(struct pd_object_stream *stream)
{
	json_object_put(stream->object);
	if (stream->tokener)
		json_tokener_free(stream->tokener);
	pd_input_close(stream->input);
}
