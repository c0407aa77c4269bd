#pragma once

#include "writers/json/emitter.h"
#include "writers/writer.h"

/* One object; and the rows of the main table alone, one a line. */
bool pd_write_json_document(const struct pd_target *target, const struct pd_document *document);
bool pd_write_jsonl_document(const struct pd_target *target, const struct pd_document *document);
/* Adds the facts of @group, which may be NULL, as an object. */
void pd_json_add_facts(struct pd_json *json, const char *key, const struct pd_document *document,
		       const char *group);
