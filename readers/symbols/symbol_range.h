#pragma once

#include "readers/symbols/dso_data.h"

/* How many bytes before an offset, and from it on, have the same symbol or lack of one. */
struct pd_symbol_range {
	u64 before, onward;
};

#define PD_ONE_BYTE ((struct pd_symbol_range){ 0, 1 })

/* For a frame that has been named, and no further than @most. One byte if it is hard to tell. */
struct pd_symbol_range pd_range_of_name(const struct pd_frame *frame, struct pd_symbol_range most);
