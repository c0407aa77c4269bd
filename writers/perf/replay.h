/* Holds the normalizer's records back, for a backend that wants the head before them. */
#pragma once

#include "writers/perf/normalizer.h"
#include "writers/perf/spool.h"

bool pd_hold_record(struct pd_spool *spool, const struct pd_record *record);
bool pd_replay_records(struct pd_spool *spool, struct pd_normal_backend *backend);
