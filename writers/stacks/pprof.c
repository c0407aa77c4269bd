#include "writers/writer.h"

/* NOT BUILT YET */
const struct pd_writer pd_pprof_writer = { .name = "pprof" };
