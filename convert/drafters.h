/*
 * Formats samples on more threads than the consumers' own, when that one falls behind. Each has a
 * copy of the writer, which turns a batch into a draft. The consumers' thread then only passes it
 * on.
 */
#pragma once

#include "format/model/batch.h"
#include "writers/writer.h"

struct pd_drafters;

/* For a writer that has begun, and whose samples stand alone. NULL on failure. */
struct pd_drafters *pd_drafters_open(const struct pd_target *target, size_t helpers);
void pd_drafters_close(struct pd_drafters *drafters);

/* For the first thread. @batch has no interludes. Fewer than PD_WORKER_TASKS drafts may wait. */
void pd_drafters_queue(struct pd_drafters *drafters, const struct pd_batch *batch);
/* The same thread makes a draft, if one waits to be made. */
void pd_drafters_help(struct pd_drafters *drafters);
/* For the consumers' thread: writes the oldest draft, and says how many samples it has. */
size_t pd_drafters_write(struct pd_drafters *drafters);
