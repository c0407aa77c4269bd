/*
 * The one way that JSON is written: as a stream, with text made valid UTF-8 on the way. Failures
 * are left in the job, so a caller checks once at the end.
 */
#pragma once

#include "format/model/value.h"
#include "writers/name_cache.h"

#include <limits.h>

#define PD_JSON_DEPTH 16
#define PD_JSON_INDENTED UINT_MAX

struct pd_json {
	struct pd_output *output;
	unsigned indented_depth; /* containers down to this depth have each member on a line */
	bool escapes_markup;	 /* '<', so that the text cannot end an HTML element */
	bool breaks_line;	 /* once, before the next member or closing bracket */

	bool has_member;
	unsigned depth;
	char closers[PD_JSON_DEPTH];
	struct pd_name_cache names;
	struct pd_buffer plain, valid;
};

/* @json must not move afterwards. */
void pd_json_init(struct pd_json *json, struct pd_output *output, unsigned indented_depth);
void pd_json_free(struct pd_json *json);

/* Each @key is a word of our own, which needs no escaping. Outside an object it is ignored. */
void pd_json_open(struct pd_json *json, const char *key, const char brackets[2]);
void pd_json_close(struct pd_json *json);
/* These leave out what is absent, NULL or not finite. */
void pd_json_add(struct pd_json *json, const char *key, struct pd_value value);
#define pd_json_add_text(json, key, text) pd_json_add(json, key, pd_text_value(text))
#define pd_json_add_name(json, key, name) pd_json_add(json, key, pd_name_value(name))
#define pd_json_add_count(json, key, count) pd_json_add(json, key, pd_unsigned(count))
/* For a key that came from a capture or the user. */
void pd_json_add_foreign(struct pd_json *json, struct pd_value key, struct pd_value value);

/* Writes all that precedes a member's value, and returns the value's place in the output. */
char *pd_json_start(struct pd_json *json, const char *key);
void pd_json_write_value(struct pd_json *json, struct pd_value value);
/* Writes a finite number with enough digits to be read back exactly, at such a place. */
char *pd_put_exact_real(char *out, double real);
