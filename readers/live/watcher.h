/*
 * A stage that keeps a recording's names within reach. It has mapped files held open while their
 * processes run. And since a runtime may write its perf map or jitdump only as it exits, it can
 * make all records wait for the end once there is JIT code.
 */
#pragma once

#include "readers/source.h"
#include "readers/symbols/dsos.h"

/* Takes over @input, which may be NULL, also on failure. */
struct pd_source *pd_watcher_open(struct pd_source *input, struct pd_dsos *dsos, bool may_wait);
