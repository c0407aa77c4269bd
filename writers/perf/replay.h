/* Holds the normalizer's records back, for a backend that wants the head before them. */
#pragma once

#include "writers/perf/normalizer.h"
#include "writers/perf/spool.h"

/* What has been read back. It starts zeroed but for @spool, and its owner frees @bytes. */
struct pd_replay {
	struct pd_spool *spool;
	struct pd_buffer bytes;
	size_t next;
	u64 read;
};

bool pd_hold_record(struct pd_spool *spool, const struct pd_record *record);
/* False at the end, or after a failure. The record's bytes last until the next call. */
bool pd_replay_next(struct pd_replay *replay, struct pd_record *record);
bool pd_replay_records(struct pd_spool *spool, struct pd_normal_backend *backend);
