/* Which count of instructions goes with which count of cycles. */
#pragma once

#include "format/model/capture.h"

/* An event's place in its pair; both are NULL if it has none. */
struct pd_ipc_pair {
	const struct pd_event *cycles, *instructions;
};

/* One for each event, for the caller to free. */
struct pd_ipc_pair *pd_pair_ipc_events(const struct pd_capture *capture);
