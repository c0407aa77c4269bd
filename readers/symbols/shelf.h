/* Symbol tables that one input has loaded, kept for the next ones that have the same file. */
#pragma once

#include "readers/symbols/symtab.h"

struct pd_shelved {
	struct pd_symtab symtab;
	bool has_only_exports;
	u64 reference_address, text_end, data_end; /* of a kernel's list */
};

/* It starts zeroed. */
struct pd_shelf {
	struct pd_hash items;
	struct pd_arena storage;
};

/* In these @shelf may be NULL, which keeps nothing. A table is known by two names. */

/* Keeps a copy of @item. */
void pd_shelve(struct pd_shelf *shelf, const struct pd_name *first, const struct pd_name *second,
	       const struct pd_shelved *item, struct pd_job *job);
/* Replaces @symtab by a copy of the one that was kept, and returns that item; else NULL. */
const struct pd_shelved *pd_unshelve(const struct pd_shelf *shelf, const struct pd_name *first,
				     const struct pd_name *second, struct pd_symtab *symtab,
				     struct pd_job *job);
void pd_shelf_free(struct pd_shelf *shelf);
