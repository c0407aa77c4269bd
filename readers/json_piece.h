/* Feeding json-c so that it cannot run out of memory unnoticed. */
#pragma once

#include "format/base/job.h"

#include <errno.h>
#include <json-c/json_tokener.h>

/*
 * The start of @text, up to the end of its first key. json-c 0.16 does not notice when it has no
 * memory for a key, and would crash at the end of its value.
 */
static inline struct pd_span pd_json_first_piece(struct pd_span text)
{
	const u8 *colon = memchr(text.data, ':', text.size);

	return (struct pd_span){ text.data, colon ? (size_t)(colon + 1 - text.data) : text.size };
}

#define PD_BYTES_PER_JSON_VALUE 100

/* How many values' worth of memory json-c may take for @piece. Punctuation in strings counts too.
 */
static inline u64 pd_json_weight(struct pd_span piece)
{
	const unsigned values_per_object = 8;
	u64 values = 0;

	for (size_t i = 0; i < piece.size; i++)
		values += piece.data[i] == '{' ? values_per_object
					       : piece.data[i] == ',' || piece.data[i] == '[';
	return values;
}

/* What json_tokener_parse_ex() gives, or NULL and a failure. */
static inline json_object *pd_json_parse_piece(json_tokener *tokener, struct pd_span piece,
					       struct pd_job *job)
{
	json_object *parsed =
		json_tokener_parse_ex(tokener, (const char *)piece.data, (int)piece.size);

	if (pd_memory_remains(job))
		return parsed;
	json_object_put(parsed);
	return NULL;
}
