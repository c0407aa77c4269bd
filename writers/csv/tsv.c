#include "writers/writer.h"

/* NOT BUILT YET */
const struct pd_writer pd_tsv_writer = { .name = "tsv" };
