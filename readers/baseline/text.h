/* From the bytes of a saved report to JSON, within limits. Its rows are parsed one at a time. */
#pragma once

#include "readers/input.h"

#include <json-c/json_tokener.h>

struct pd_baseline_text {
	struct pd_capture *capture;
	struct pd_span bytes;
	json_tokener *tokener;
	json_object *root; /* in which "rows" is empty, if they lie between the next two */
	size_t rows_start, rows_end;
	json_object *row;
};

bool pd_baseline_parse(struct pd_baseline_text *text, struct pd_input *input);
/* Parses @row at *@offset, which starts as @rows_start. False at the end, or after a failure. */
bool pd_baseline_next_row(struct pd_baseline_text *text, size_t *offset);
void pd_baseline_text_free(struct pd_baseline_text *text);
