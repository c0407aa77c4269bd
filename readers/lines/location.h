/*
 * Where the code at one address came from. Each dso keeps the answers so far in @locations, by
 * offset. They are found in debug information, or were stored in the capture.
 */
#pragma once

#include "format/model/capture.h"

struct pd_location_level {
	const struct pd_name *function; /* as linked, so still mangled; NULL in the last level */
	struct pd_source_line source;	/* its file is NULL if that is not known */
	const struct pd_symbol *symbol; /* made from @function on first use */
};

struct pd_location {

	bool has_inlines; /* they were looked for; if not, there is one level */
	u32 depth;	  /* at least 1 */
	/* Innermost first: each is inlined into the next, and the last is the symbol's own code. */
	struct pd_location_level levels[];
};

/* Zeroed but for @depth. It lasts as long as the capture. */
static inline struct pd_location *pd_location_new(struct pd_capture *capture, u32 depth)
{
	struct pd_location *location = pd_arena_alloc(
		&capture->arena, sizeof(*location) + depth * sizeof(location->levels[0]),
		capture->job);

	if (location)
		location->depth = depth;
	return location;
}
