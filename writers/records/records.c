#include "writers/writer.h"

/* NOT BUILT YET */
const struct pd_writer pd_records_writer = { .name = "records" };
