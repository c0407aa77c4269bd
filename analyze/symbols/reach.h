#pragma once

#include "analyze/symbols/image.h"

/* How many bytes before an offset, and from it on, have the same symbol or lack of one. */
struct pd_reach {
	u64 before, onward;
};

/* For a frame that has been named. Where it is not simple to tell, just that one byte. */
struct pd_reach pd_reach_of_name(const struct pd_frame *frame);
