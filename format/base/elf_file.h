/* Opening an ELF file, and reading build ids. */
#pragma once

#include "format/layout/build_id.h"

#include <gelf.h>

struct pd_elf_file {
	int fd;
	Elf *elf; /* NULL if it is not open */
	GElf_Ehdr header;
	struct pd_build_id build_id;
};

/* The path of the vdso that this process has. */
#define PD_OWN_VDSO "[this host's vdso]"

/*
 * False if @path is no regular ELF file, plain, compressed or in an APK, which is a failure only
 * if memory ran out.
 */
bool pd_elf_open(struct pd_elf_file *file, const char *path, struct pd_job *job);
/* Likewise for a compressed one in memory. */
bool pd_elf_open_packed(struct pd_elf_file *file, struct pd_span packed, struct pd_job *job);
/* After either was false: what this build lacks to open the file, as a message; or NULL. */
const char *pd_elf_lack(const struct pd_elf_file *file);
/* Does nothing to a zeroed or closed file. */
void pd_elf_close(struct pd_elf_file *file);
/* The first section of that name, or NULL. */
Elf_Scn *pd_elf_section(const struct pd_elf_file *file, const char *name, GElf_Shdr *header);
/* Empty if it has no such section. */
struct pd_span pd_elf_section_bytes(const struct pd_elf_file *file, const char *name);

static inline enum pd_order pd_elf_order(const struct pd_elf_file *file)
{
	return file->header.e_ident[EI_DATA] == ELFDATA2MSB ? PD_BIG : PD_LITTLE;
}

/* From a file of bare notes, as sysfs has for the running kernel and its modules. */
struct pd_build_id pd_build_id_of_notes(const char *path, struct pd_job *job);

/* For after calls to libelf or libdw: false, and a failure, if one of them ran out of memory. */
bool pd_elfutils_had_memory(struct pd_job *job);
