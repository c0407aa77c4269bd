#pragma once

#include "writers/json/tree.h"
#include "writers/writer.h"

/* One object; and the rows of the main table alone, one a line. */
bool pd_write_json_document(const struct pd_target *target, const struct pd_document *document);
bool pd_write_jsonl_document(const struct pd_target *target, const struct pd_document *document);

/* Writes the keys of @object without its braces. */
void pd_json_write_keys(struct pd_output *output, json_object *object);
