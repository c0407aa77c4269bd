/* The consumer of a writer that needs no samples, only the analyses that are ready at the end. */
#pragma once

#include "writers/writer.h"

struct pd_consumer *pd_deferred_writer_open(const struct pd_target *target,
					    bool (*write)(const struct pd_target *target));
