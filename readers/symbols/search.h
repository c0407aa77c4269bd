/* Where a dso's symbols may come from. A wrong name is worse than none. */
#pragma once

#include "readers/symbols/paths.h"

/* Loads the dso's symbols, or leaves the reason in its status. */
void pd_search_symbols(struct pd_dsos *dsos, struct pd_dso_data *dso_data);

/* Tries every place where an ELF file for the dso may be. */
void pd_search_elf_files(struct pd_dsos *dsos, struct pd_dso_data *dso_data);
void pd_search_kernel(struct pd_dsos *dsos, struct pd_dso_data *dso_data);
void pd_search_module(struct pd_dsos *dsos, struct pd_dso_data *dso_data);
