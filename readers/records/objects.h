/* Cuts text into JSON objects: one a line, or spread over several as jq prints them. */
#pragma once

#include "readers/input.h"

#include <json-c/json_tokener.h>

/* It starts zeroed but for @input. */
struct pd_object_stream {
	struct pd_input *input;
	json_tokener *tokener;
	json_object *object;
	u64 line, offset; /* where the object starts */
	u64 lines_begun;
	u64 values; /* in the object so far */
	size_t left_in_line;
};

/* What is left of @text after a byte order mark and blanks. */
struct pd_span pd_skip_to_json(struct pd_span text);
/* Replaces @stream->object by the next. False at the end, or after a failure. */
bool pd_next_object(struct pd_object_stream *stream);
/* Closes the input too. */
void pd_object_stream_close(struct pd_object_stream *stream);
