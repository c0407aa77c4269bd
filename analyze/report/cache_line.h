#pragma once

#include "format/model/capture.h"

/* That of the recording machine: a power of two. */
u64 pd_cache_line_size(const struct pd_capture *capture);
