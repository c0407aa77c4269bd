/* The other files that a file's DWARF refers to: the part shared by dwz, and .dwo files. */
#pragma once

#include "analyze/lines/dwarf_file.h"
#include "analyze/symbols/catalog.h"

/* Opens its units together with their shared part. False if either is missing. */
bool pd_dwarf_open_info(struct pd_dwarf_file *file, const struct pd_name *path,
			const struct pd_catalog *catalog);
/* @unit itself, or what it stands for in a .dwo file. */
Dwarf_Die pd_dwarf_whole_unit(const struct pd_dwarf_file *file, Dwarf_Die *unit,
			      struct pd_error *error);
