/* Feeding json-c so that it reads strict JSON, and cannot run out of memory unnoticed. */
#pragma once

#include "format/base/job.h"

#include <errno.h>
#include <json-c/json_tokener.h>

static inline bool pd_json_is_ascii(u8 byte)
{
	return byte < 0x80;
}

/*
 * The start of @text, which must not be empty. It is all ASCII or none, and ends with its first
 * key: json-c 0.16 does not notice when it has no memory for a key, and would crash at the end of
 * its value.
 */
static inline struct pd_span pd_json_first_piece(struct pd_span text)
{
	size_t size = 1;

	while (size < text.size && text.data[size - 1] != ':' &&
	       pd_json_is_ascii(text.data[size]) == pd_json_is_ascii(*text.data))
		size++;
	return (struct pd_span){ text.data, size };
}

#define PD_BYTES_PER_JSON_VALUE 100

/* How many values' worth of memory json-c may take for @piece. Punctuation in text counts too. */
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
	/*
	 * Where char is signed, a strict json-c 0.18 takes any byte past ASCII for a control
	 * character. Outside a string, such a byte is an error in either mode.
	 */
	json_tokener_set_flags(tokener,
			       JSON_TOKENER_ALLOW_TRAILING_CHARS |
				       (pd_json_is_ascii(*piece.data) ? JSON_TOKENER_STRICT : 0));
	json_object *parsed =
		json_tokener_parse_ex(tokener, (const char *)piece.data, (int)piece.size);

	if (pd_memory_remains(job))
		return parsed;
	json_object_put(parsed);
	return NULL;
}
