/* What JSON output says about a capture, apart from its samples. */
#pragma once

#include "format/model/capture.h"
#include "writers/json/tree.h"

#define PD_JSON_SCHEMA 1

/* Each adds its keys to @root. */
void pd_json_add_headers(json_object *root, const struct pd_capture *capture);
/* The version keys, "headers" and "events". */
void pd_json_add_preamble(json_object *root, const struct pd_capture *capture);
/* What is known only once the capture has been read, "summary" last. */
void pd_json_add_ending(json_object *root, const struct pd_capture *capture);
/* Returns the summary, for more keys. */
json_object *pd_json_add_summary(json_object *root, const struct pd_capture *capture);
