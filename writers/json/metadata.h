/* What JSON output says about a capture, apart from its samples. Each adds to the open object. */
#pragma once

#include "format/model/table.h"
#include "writers/json/emitter.h"
#include "writers/writer.h"

#define PD_JSON_SCHEMA 1

/* A saved report is to stay small, so it leaves out topologies and other lists: @is_short. */
void pd_json_add_headers(struct pd_json *json, const struct pd_header *header, bool is_short);
/* The version keys, "headers" and "events". */
void pd_json_add_preamble(struct pd_json *json, const struct pd_header *header);
/* What is known only once the capture has been read, "summary" last. */
void pd_json_add_ending(struct pd_json *json, struct pd_capture *capture);
/* Leaves "summary" open, for more keys. @is_portable omits this host's paths. */
void pd_json_open_summary(struct pd_json *json, const struct pd_document *document,
			  bool is_portable);

/* All the keys of a document with a main table, but for "rows". */
void pd_json_add_report(struct pd_json *json, const struct pd_document *document);

/* One object; and the rows of the main table alone, one a line. */
bool pd_write_json_document(const struct pd_target *target, const struct pd_document *document);
bool pd_write_jsonl_document(const struct pd_target *target, const struct pd_document *document);
/* Adds the facts of @group, which may be NULL, as an object. */
void pd_json_add_facts(struct pd_json *json, const char *key, const struct pd_document *document,
		       const char *group);
