/* An ELF file's DWARF, mapped so that it holds no descriptor however many are in use. */
#pragma once

#include "format/model/capture.h"
#include "readers/lines/sections.h"

#include <elfutils/libdwfl.h>

/* It starts zeroed. Each handle is NULL if the file lacks that part. */
struct pd_dwarf_file {
	Elf *elf;
	struct pd_inflated inflated;
	Dwarf_CFI *cfi; /* .eh_frame or .debug_frame */
	Dwarf *dwarf;
	const char *path;	      /* of @dwarf, if it is the file with the units */
	struct pd_span line_programs; /* likewise */
	enum pd_order order;
	PD_VECTOR(struct pd_span) lazy_units; /* see units.h */
	struct pd_dwarf_file *shared;	      /* what dwz moved out into a file of its own */
	/* Only for a kernel module: what relocated it and owns @dwarf, and where it put .text. */
	Dwfl *linker;
	u64 text_address, text_size;
};

/* These are false if @path, which may be NULL, does not have the part. */
bool pd_dwarf_open_eh_frame(struct pd_dwarf_file *file, const struct pd_name *path,
			    struct pd_job *job);
bool pd_dwarf_open_debug_frame(struct pd_dwarf_file *file, const struct pd_name *path,
			       struct pd_job *job);
bool pd_dwarf_open_units(struct pd_dwarf_file *file, const struct pd_name *path,
			 struct pd_job *job);
/* What dwz moved out of other files, if it has @id. */
bool pd_dwarf_open_shared(struct pd_dwarf_file *file, const char *path,
			  const struct pd_build_id *id, struct pd_job *job);
void pd_dwarf_close(struct pd_dwarf_file *file);

/*
 * libdw ends the process when memory runs out, unless it is jumped out of. Every use of a file's
 * DWARF, its opening included, belongs in such a @task, which is abandoned with a failure then.
 */
void pd_dwarf_guard(void (*task)(void *context), void *context, struct pd_job *job);
