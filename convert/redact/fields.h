/*
 * The sink of a walk that writes a record or a feature without what must not be shared. It
 * goes by the kind of each field: numbers stay, text is emptied, and bytes that no rule vouches for
 * take their whole record or feature away. So a field that is described later leaks no text.
 */
#pragma once

#include "convert/redact/needs.h"
#include "convert/redact/paths.h"
#include "format/layout/binary.h"

struct pd_field_redactor {
	struct pd_walk_end end;
	struct pd_binary_sink sink;
	const struct pd_needs *needs;
	struct pd_short_paths *paths;
	const char *subject; /* the name of the record's or feature's layout */
	/* Gives what may stay of a sample's raw data, of the same size; NULL to leave that out. */
	struct pd_span (*redact_raw)(void *context, struct pd_span raw);
	void *context;

	const char *list;	       /* the innermost, whose elements have no names */
	unsigned omitted;	       /* the depth of groups that are being left out */
	bool hides_task, hides_parent; /* the last pid was of a process that is not needed */
	bool is_unknown;	       /* it has bytes that no rule vouches for */
	bool has_unneeded_name;	       /* of a thread or a file */
};

/* Sets @end and @sink, which appends to @bytes. The members above the gap are the caller's. */
void pd_field_redactor_start(struct pd_field_redactor *redactor, struct pd_buffer *bytes,
			     enum pd_order order);
