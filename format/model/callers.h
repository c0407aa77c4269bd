/* The fields that look up a sample's callchain from a frame. */
#pragma once

#include "format/model/field.h"

/* The frame that called that of @site, or NULL. */
const struct pd_frame *pd_caller_of(const struct pd_site *site);
/* perf's key: the innermost function of the callchain whose name fits the context's pattern. */
struct pd_value pd_parent_of(struct pd_field_context *context, const struct pd_site *site);
