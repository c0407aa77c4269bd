#pragma once

#include "readers/perf/framing.h"

/* Reads a file-mode header into the capture, and points @framer at the records. */
bool pd_read_file_header(struct pd_framer *framer);
