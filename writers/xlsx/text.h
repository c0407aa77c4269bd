#pragma once

#include "format/base/job.h"

/* A pd_name_cache escape, whose context is the target: the text of a cell, with a NUL after it. */
bool pd_xlsx_escape(void *capture, struct pd_span text, struct pd_buffer *escaped);
