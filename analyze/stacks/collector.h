#pragma once

#include "format/model/consumer.h"
#include "format/model/stack_tree.h"

/* Adds every sample's stack to @tree, which stays the caller's. */
struct pd_consumer *pd_stack_collector_open(struct pd_stack_tree *tree, struct pd_job *job);
