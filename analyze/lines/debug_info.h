/* One image's DWARF, indexed by address a unit at a time. */
#pragma once

#include "analyze/lines/origin.h"
#include "analyze/symbols/catalog.h"

struct pd_debug_info;

/* NULL if the image has none. */
struct pd_debug_info *pd_debug_info_open(const struct pd_catalog *catalog,
					 const struct pd_image *image);
void pd_debug_info_close(struct pd_debug_info *info);
/* NULL if it does not describe the ELF address @address. */
struct pd_code_origin *pd_debug_info_origin(struct pd_debug_info *info, u64 address,
					    bool with_inlines);
