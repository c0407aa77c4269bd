/* Making the arbitrary bytes of a name fit to show. */
#pragma once

#include "format/base/job.h"

#define PD_BYTE_ORDER_MARK "\xef\xbb\xbf"

/* Appends @bytes as valid UTF-8, with U+FFFD for whatever is not. */
bool pd_append_utf8(struct pd_buffer *text, struct pd_span bytes, struct pd_job *job);

/* Likewise, with '?' for each character that could steer a terminal or break a line. */
bool pd_append_printable(struct pd_buffer *text, struct pd_span bytes, struct pd_job *job);

/* "" or "s", to follow a noun. */
static inline const char *pd_plural(u64 count)
{
	return count == 1 ? "" : "s";
}

/* What follows the last slash, which may be nothing. */
static inline const char *pd_file_name(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}

/* The same, but a folder's path that ends in slashes gives its name with those. */
static inline const char *pd_last_part(const char *path)
{
	size_t start = strlen(path);

	while (start && path[start - 1] == '/')
		start--;
	while (start && path[start - 1] != '/')
		start--;
	return path + start;
}
