/* Feeding json-c so that it cannot run out of memory unnoticed. */
#pragma once

#include "format/base/error.h"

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

/* What json_tokener_parse_ex() gives, or NULL and a failure. */
static inline json_object *pd_json_parse_piece(json_tokener *tokener, struct pd_span piece,
					       struct pd_error *error)
{
	errno = 0;
	json_object *parsed =
		json_tokener_parse_ex(tokener, (const char *)piece.data, (int)piece.size);

	if (errno != ENOMEM)
		return parsed;
	json_object_put(parsed);
	pd_no_memory(error);
	return NULL;
}
