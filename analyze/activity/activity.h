#pragma once

#include "format/model/consumer.h"
#include "format/model/stacks.h"

/*
 * Fills the chains and the activity of @stacks, which stay the caller's. Frames are functions.
 * The last one that is not inlined is what a report gives the sample to: its function or, where
 * there is no symbol, one more frame, marked PD_OWN_ADDRESS.
 */
struct pd_consumer *pd_activity_open(struct pd_stacks *stacks, struct pd_capture *capture);
