#include "writers/writer.h"

/* NOT BUILT YET */
const struct pd_writer pd_folded_writer = { .name = "folded" };
