#pragma once

#include "format/model/consumer.h"
#include "format/model/stacks.h"

/* Adds every sample's stack to @stacks, which stay the caller's. */
struct pd_consumer *pd_stack_collector_open(struct pd_stacks *stacks,
					    const struct pd_capture *capture);
