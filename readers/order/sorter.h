#pragma once

#include "readers/source.h"

#define PD_DEFAULT_SORT_MEMORY (6 << 20)

/*
 * The records of @unsorted in time order, without the round markers. Those that have no time
 * pass at once. Beyond @memory_limit bytes (0 for the default), waiting records go to scratch
 * files. Takes over @unsorted, also on failure.
 */
struct pd_source *pd_sorter_open(struct pd_source *unsorted, struct pd_capture *capture,
				 size_t memory_limit);
