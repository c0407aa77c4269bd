#include "writers/writer.h"

/* NOT BUILT YET */
const struct pd_writer pd_markdown_writer = { .name = "markdown" };
