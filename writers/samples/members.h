/* The keys of the frames in a callchain and of the branches in a stack, for formats that nest. */
#pragma once

#include "format/model/field.h"

struct pd_member {
	const char *name;
	enum pd_value_kind type;
	/* Sets a value, which may be absent, for the frame or branch of each site. */
	void (*get)(const struct pd_site *sites, size_t count, struct pd_value *values);
};

/* The last of each has a NULL name. */
extern const struct pd_member pd_frame_members[], pd_branch_members[];
