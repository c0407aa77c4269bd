/* A JIT function's call frame information. libdw reads it only from an ELF file, so one is made. */
#pragma once

#include "readers/symbols/dso_data.h"

#include <elfutils/libdw.h>

/* It starts zeroed. */
struct pd_jit_cfi {
	struct pd_buffer image;
	Elf *elf;
	Dwarf_CFI *cfi;
};

/* What holds at @offset in a jitdump, or NULL. The caller frees it, and then closes @file. */
Dwarf_Frame *pd_jit_frame(struct pd_jit_cfi *file, const struct pd_dso_data *dso_data, u64 offset,
			  struct pd_job *job);
void pd_jit_cfi_close(struct pd_jit_cfi *file);
