/* The comma-separated lists that options take. */
#pragma once

#include "format/base/types.h"

/* The values of an option that was given several times. */
struct pd_texts {
	const char **items;
	size_t count, capacity;
};

/*
 * Takes the next item off *@list, without the blanks around it; false at the end. Commas between
 * a pair of slashes, as in "cpu/event=1,umask=2/", do not separate if @in_event_syntax.
 */
bool pd_list_next(const char **list, bool in_event_syntax, struct pd_span *item);

/* The text between two places, without the blanks around it. */
struct pd_span pd_trim(const char *start, const char *end);

/* Reads all of @text as a decimal number. */
bool pd_parse_unsigned(struct pd_span text, u64 *number);
/* Reads all of @text as "N" or "FIRST-LAST", which must not descend. */
bool pd_parse_range(struct pd_span text, u64 *first, u64 *last);
/* Reads all of @text as seconds with at most nine decimals. */
bool pd_parse_seconds(struct pd_span text, u64 *nanoseconds);

/* For printf's "%.*s". */
#define PD_SPAN_ARGUMENTS(span) (int)(span).size, (const char *)(span).data
