/* Cost that went from one function to another, as a rename, inlining or a split makes it. */
#pragma once

#include "analyze/diff/verdict.h"

/* @changes are one event's rows, already judged. Those that only traded cost become PD_MOVED. */
bool pd_find_moves(struct pd_diff *diff, struct pd_noise *noise, struct pd_row_change *changes,
		   size_t count);
