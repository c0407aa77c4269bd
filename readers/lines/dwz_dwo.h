/* The other files that a file's DWARF refers to: the part shared by dwz, and .dwo files. */
#pragma once

#include "readers/lines/dwarf_file.h"
#include "readers/symbols/dsos.h"

/* Opens its units together with their shared part. False if either is missing. */
bool pd_dwarf_open_info(struct pd_dwarf_file *file, const struct pd_name *path,
			const struct pd_dsos *dsos);
/* @unit itself, or what it stands for in a .dwo file. */
Dwarf_Die pd_dwarf_whole_unit(const struct pd_dwarf_file *file, Dwarf_Die *unit,
			      struct pd_capture *capture);
