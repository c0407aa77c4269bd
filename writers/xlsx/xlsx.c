#include "writers/writer.h"

/* NOT BUILT YET */
const struct pd_writer pd_xlsx_writer = { .name = "xlsx" };
