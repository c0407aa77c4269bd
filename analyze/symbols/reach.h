#pragma once

#include "analyze/symbols/image.h"

/* How many bytes before an offset, and from it on, have the same symbol or lack of one. */
struct pd_reach {
	u64 before, onward;
};

#define PD_ONE_BYTE ((struct pd_reach){ 0, 1 })

/* For a frame that has been named, and no further than @most. One byte if it is hard to tell. */
struct pd_reach pd_reach_of_name(const struct pd_frame *frame, struct pd_reach most);
