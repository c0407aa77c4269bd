/*
 * A plain copy of kallsyms that perf made, read a page at a time as addresses call for it: parsing
 * all of it takes longer than converting a small capture. The kernel's own symbols are in order,
 * and those of modules, which this leaves out, follow them.
 */
#pragma once

#include "readers/symbols/symtab.h"

struct pd_paged_list;

/* NULL unless @reference is near the start of a regular file at @path; sets its address. */
struct pd_paged_list *pd_paged_list_open(const char *path, const char *reference,
					 u64 *reference_address, struct pd_job *job);
void pd_paged_list_close(struct pd_paged_list *list);
/* The table in which to look @address up. */
struct pd_symtab *pd_paged_list_table(struct pd_paged_list *list, u64 address);
