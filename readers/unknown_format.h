#pragma once

#include "format/base/types.h"

/* What a file that is no capture looks like, and what to do about it. */
const char *pd_describe_unknown_format(struct pd_span first_bytes);
