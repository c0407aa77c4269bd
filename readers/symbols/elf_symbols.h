/* Reading a dso's symbols and segments out of ELF files that are known to be right. */
#pragma once

#include "format/base/elf_file.h"
#include "readers/symbols/dso_data.h"
#include "readers/symbols/shelf.h"

bool pd_elf_has_symtab(const struct pd_elf_file *file);
bool pd_elf_has_debug_info(const struct pd_elf_file *file);
/* False for a separate debug file. */
bool pd_elf_has_code(const struct pd_elf_file *file);

/* Either file may be closed, but not both. */
enum pd_symbol_status pd_load_elf_symbols(struct pd_dso_data *dso_data,
					  const struct pd_elf_file *code,
					  const struct pd_elf_file *debug, struct pd_shelf *shelf,
					  struct pd_capture *capture);

/* Adds the functions of a Go program, if it is one. */
void pd_add_go_symbols(struct pd_symtab *symtab, const struct pd_elf_file *file,
		       struct pd_job *job);

/* Adds "name@plt" for each stub to a sealed table, and seals it again. */
void pd_add_plt_symbols(struct pd_symtab *symtab, const struct pd_elf_file *file,
			struct pd_job *job);
