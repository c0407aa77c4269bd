#pragma once

#include "convert/cli/session.h"

/*
 * All of 'diff --exact' after cli_parse(): opens the output, compares, commits and sets the
 * session's status. @ignored_fields is a comma-separated list, or NULL.
 */
bool cli_diff_exact(struct cli_session *session, const char *base, const char *new_path,
		    const char *ignored_fields);
