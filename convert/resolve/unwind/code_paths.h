/*
 * A frame's layout, read from the function's own code. That is followed with each register as "what
 * some register held at the start, plus a constant", along one path after another.
 */
#pragma once

#include "convert/resolve/unwind/image.h"
#include "convert/resolve/unwind/layout.h"

struct pd_code_point {
	struct pd_job *job;
	const struct pd_unwinding *unwinding; /* which must have @effect */
	const struct pd_image *image;
	u64 address;
	bool is_thumb;
	bool follows_call; /* so the link register is spent */
};

/*
 * By what lies between @point and a return. With @has_table, this gives up where the frame is as
 * it will be at the next call, since tables hold there.
 */
bool pd_layout_by_epilogue(const struct pd_code_point *point, bool has_table,
			   struct pd_frame_layout *layout);
/* By what lies between the start of @function and @point. */
bool pd_layout_by_prologue(const struct pd_code_point *point, struct pd_address_range function,
			   struct pd_frame_layout *layout);
/* Likewise for a function that has no symbol, which is taken to start where it saves its link. */
bool pd_layout_by_nearest_prologue(const struct pd_code_point *point,
				   struct pd_frame_layout *layout);
