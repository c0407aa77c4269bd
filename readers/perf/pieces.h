/* The pieces of 'perf record --switch-output', read as one capture, which keeps its maps. */
#pragma once

#include "readers/source.h"

/* What all pieces of one recording share. NULL if the capture can be no piece. */
const struct pd_name *pd_identity_of_piece(const struct pd_capture *capture);
/* @pieces are in time order, and are copied. */
struct pd_source *pd_pieces_open(struct pd_capture *capture, const struct pd_capture_piece *pieces,
				 size_t count);
