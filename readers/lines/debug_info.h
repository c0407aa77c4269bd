/* One dso's DWARF, indexed by address a unit at a time. */
#pragma once

#include "readers/lines/location.h"
#include "readers/symbols/dsos.h"

struct pd_debug_info;

/* Its file is opened on first use. */
struct pd_debug_info *pd_debug_info_new(const struct pd_dsos *dsos,
					const struct pd_dso_data *dso_data);
void pd_debug_info_free(struct pd_debug_info *info);
/* NULL if it does not describe the code at a frame's @offset. */
struct pd_location *pd_debug_info_location(struct pd_debug_info *info, u64 offset,
					   bool with_inlines);
