/* The text of source lines, from files that can still be those that were compiled. */
#pragma once

#include "readers/symbols/dsos.h"

/* Without the blanks around it. NULL if the frame has no line, or its file is not at hand. */
const struct pd_name *pd_source_text(struct pd_dsos *dsos, const struct pd_frame *frame);
