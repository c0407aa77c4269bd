/*
 * Where the code at one address came from. Each image keeps the answers so far in @origins, by
 * offset. They are found in debug information, or were stored in the capture.
 */
#pragma once

#include "format/model/capture.h"

struct pd_origin_level {
	const struct pd_name *function; /* as linked, so still mangled; NULL in the last level */
	struct pd_source_line source;	/* its file is NULL if that is not known */
	const struct pd_symbol *symbol; /* made from @function on first use */
};

struct pd_code_origin {
	const struct pd_name *srcline; /* "file:line" of the first level, made on first use */
	bool has_inlines;	       /* they were looked for; if not, there is one level */
	u32 depth;		       /* at least 1 */
	/* Innermost first: each is inlined into the next, and the last is the symbol's own code. */
	struct pd_origin_level levels[];
};

/* Zeroed but for @depth. It lasts as long as the capture. */
static inline struct pd_code_origin *pd_origin_new(struct pd_capture *capture, u32 depth)
{
	struct pd_code_origin *origin =
		pd_arena_alloc(&capture->arena, sizeof(*origin) + depth * sizeof(origin->levels[0]),
			       capture->error);

	if (origin)
		origin->depth = depth;
	return origin;
}
