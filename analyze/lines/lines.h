/* The source lines and inlined functions of frames, looked up once for each address. */
#pragma once

#include "analyze/lines/origin.h"
#include "analyze/symbols/catalog.h"

/* It starts zeroed but for @catalog. */
struct pd_lines {
	struct pd_catalog *catalog;
	struct pd_hash debug_infos; /* by image */
	struct pd_hash functions;   /* the symbols of inlined ones, by image and name */
	bool was_asked, has_answered;
};

void pd_lines_free(struct pd_lines *lines);
/*
 * NULL if nothing is known. A return address stands for the call just before it. With --inline,
 * the levels have their symbols.
 */
struct pd_code_origin *pd_lines_find(struct pd_lines *lines, const struct pd_frame *frame,
				     bool is_return_address);
/* The innermost line as perf shows it, or NULL. */
const struct pd_name *pd_lines_srcline(struct pd_lines *lines, struct pd_code_origin *origin);
/* Warns if there never was an answer. */
void pd_lines_finish(struct pd_lines *lines);

static inline const struct pd_source_line *pd_origin_source(const struct pd_code_origin *origin,
							    u32 level)
{
	return origin && origin->levels[level].source.file ? &origin->levels[level].source : NULL;
}
