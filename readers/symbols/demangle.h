#pragma once

#include "format/model/capture.h"

/* A C++ or Rust name as perf shows it, without parameters or hash. Others stay as they are. */
const struct pd_name *pd_demangle(const char *name, struct pd_capture *capture);
