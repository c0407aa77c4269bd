#include "writers/writer.h"

/* NOT BUILT YET */
const struct pd_writer pd_perf_writer = { .name = "perf" };
