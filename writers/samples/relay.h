/* Formatting on a second thread, while the first reads and resolves. The bytes stay the same. */
#pragma once

#include "writers/writer.h"

/*
 * Takes over @writer, which may be NULL after a failure. Its sample hook must touch nothing but
 * the sample, its own state and the output, and it must have no hooks for records.
 */
struct pd_consumer *pd_relay_open(struct pd_consumer *writer, const struct pd_target *target);
