/* Getting an ELF file's debug sections ready for libdw, which decompresses all that it sees. */
#pragma once

#include "readers/lines/lazy_section.h"

#include <gelf.h>

/* Memory that the sections point into. It starts zeroed, and must outlast the file. */
struct pd_inflated {
	PD_VECTOR(void *) blocks;
	/* .debug_info, .debug_str and .debug_line, if they are large; else NULL. */
	struct pd_lazy_section *units, *strings, *lines;
};

/* Hides those that are not needed, and inflates the rest where that beats libelf. */
bool pd_prepare_debug_sections(Elf *elf, int fd, bool only_frames, struct pd_inflated *inflated,
			       struct pd_job *job);
void pd_inflated_free(struct pd_inflated *inflated);
