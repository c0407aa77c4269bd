/* Getting an ELF file's debug sections ready for libdw, which decompresses all that it sees. */
#pragma once

#include "format/base/job.h"

#include <gelf.h>

/* Memory that the sections point into. It starts zeroed, and must outlast the file. */
struct pd_inflated {
	PD_VECTOR(void *) blocks;
};

/* Hides those that are not needed, and inflates the rest where that beats libelf. */
bool pd_prepare_debug_sections(Elf *elf, bool only_frames, struct pd_inflated *inflated,
			       struct pd_job *job);
void pd_inflated_free(struct pd_inflated *inflated);
