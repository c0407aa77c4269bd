#include "writers/writer.h"

/* NOT BUILT YET */
const struct pd_writer pd_html_writer = { .name = "html" };
