/* A CoreSight sink holds the trace of several CPUs, interleaved in frames of 16 bytes. */
#pragma once

#include "convert/resolve/itrace/stream.h"

/* Gives each trace unit's part of @piece to the stream whose key is the index of that unit. */
bool pd_etm_distribute(struct pd_trace *trace, const struct pd_piece *piece);
