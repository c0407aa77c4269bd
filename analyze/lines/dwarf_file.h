/* An ELF file's DWARF, mapped so that it holds no descriptor however many are in use. */
#pragma once

#include "analyze/symbols/catalog.h"

#include <elfutils/libdw.h>

/* It starts zeroed. Each handle is NULL if the file lacks that part. */
struct pd_dwarf_file {
	Elf *elf;
	Dwarf_CFI *cfi; /* .eh_frame or .debug_frame */
	Dwarf *dwarf;
	struct pd_dwarf_file *shared; /* what dwz moved out into a file of its own */
};

/* These are false if @path, which may be NULL, does not have the part. */
bool pd_dwarf_open_eh_frame(struct pd_dwarf_file *file, const struct pd_name *path,
			    struct pd_error *error);
bool pd_dwarf_open_debug_frame(struct pd_dwarf_file *file, const struct pd_name *path,
			       struct pd_error *error);
bool pd_dwarf_open_info(struct pd_dwarf_file *file, const struct pd_name *path,
			const struct pd_catalog *catalog);
void pd_dwarf_close(struct pd_dwarf_file *file);
