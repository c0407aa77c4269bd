/* One image's DWARF, indexed by address a unit at a time. */
#pragma once

#include "analyze/lines/origin.h"
#include "analyze/symbols/catalog.h"

struct pd_debug_info;

/* Its file is opened on first use. */
struct pd_debug_info *pd_debug_info_new(const struct pd_catalog *catalog,
					const struct pd_image *image);
void pd_debug_info_free(struct pd_debug_info *info);
/* NULL if it does not describe the code at a frame's @offset. */
struct pd_code_origin *pd_debug_info_origin(struct pd_debug_info *info, u64 offset,
					    bool with_inlines);
