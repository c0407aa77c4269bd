#include "writers/writer.h"

/* NOT BUILT YET */
const struct pd_writer pd_trace_writer = { .name = "trace" };
