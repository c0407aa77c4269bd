/*
 * A thread that empties the rings into memory, so that no sample is lost while the rest of the
 * pipeline is busy loading symbols or waits for a disk.
 */
#pragma once

#include "readers/live/counters.h"

struct pd_collector;

/* @ends_with_tasks: also stop once the tasks that are counted have all ended. */
struct pd_collector *pd_collector_start(struct pd_open_counters *counters,
					struct pd_live_ending ending, bool ends_with_tasks,
					struct pd_job *job);
/* Waits for more records, and replaces @records by them. False at the end or after a failure. */
bool pd_collector_take(struct pd_collector *collector, struct pd_buffer *records,
		       struct pd_job *job);
void pd_collector_free(struct pd_collector *collector);
