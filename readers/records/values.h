/* The values of a dump. Each function returns NULL, or what is wrong with @json. */
#pragma once

#include "format/base/job.h"

#include <json-c/json_object.h>

/* Of @bits bits, from a number or from a string of decimal or 0x digits. */
const char *pd_read_integer(json_object *json, unsigned bits, bool is_signed, u64 *number);
const char *pd_read_double(json_object *json, u64 *bits);
/* The result lasts as long as @json. */
const char *pd_read_bytes(json_object *json, struct pd_span *bytes, struct pd_job *job);
const char *pd_read_text(json_object *json, struct pd_span *text, struct pd_job *job);
