/* The source lines and inlined functions of frames, looked up once for each address. */
#pragma once

#include "readers/lines/location.h"
#include "readers/symbols/dsos.h"

/* It starts zeroed but for @dsos. */
struct pd_lines {
	struct pd_dsos *dsos;
	struct pd_hash debug_infos; /* by dso */
	struct pd_hash functions;   /* the symbols of inlined ones, by dso and name */
	bool was_asked, has_answered;
};

void pd_lines_free(struct pd_lines *lines);
/*
 * NULL if nothing is known. A return address stands for the call just before it. With --inline,
 * the levels have their symbols.
 */
struct pd_location *pd_lines_find(struct pd_lines *lines, const struct pd_frame *frame,
				  bool is_return_address);

/* Warns if there never was an answer. */
void pd_lines_finish(struct pd_lines *lines);

static inline const struct pd_source_line *pd_location_source(const struct pd_location *location,
							      u32 level)
{
	return location && location->levels[level].source.file ? &location->levels[level].source
							       : NULL;
}
