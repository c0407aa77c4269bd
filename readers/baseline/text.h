/* From the bytes of a saved report to a JSON tree, within limits. */
#pragma once

#include "readers/input.h"

#include <json-c/json_object.h>

/* For the caller to release; NULL on failure. */
json_object *pd_baseline_parse(struct pd_input *input);
