/* Symbol tables that one input has loaded, kept for the others that have the same file. */
#pragma once

#include "readers/symbols/symtab.h"

/* A table's place on the shelf. Whoever finds it empty loads the table, while others wait. */
struct pd_shelved {
	pthread_mutex_t lock;
	bool is_loaded;
	struct pd_symtab symtab;
	bool has_only_exports;
	const char *lack;			   /* what this build could not read, or NULL */
	u64 reference_address, text_end, data_end; /* of a kernel's list */
};

/* It starts zeroed. Any thread may use it. */
struct pd_shelf {
	pthread_mutex_t lock;
	struct pd_hash places;
	struct pd_arena storage;
};

/*
 * The place that is known by two names, for this thread alone until it is released. NULL if any
 * argument is, which the calls below take as a place that keeps nothing.
 */
struct pd_shelved *pd_shelf_hold(struct pd_shelf *shelf, const struct pd_name *first,
				 const struct pd_name *second, struct pd_job *job);
void pd_shelf_release(struct pd_shelved **place);
#define PD_HELD PD_SCOPED(pd_shelf_release)

/* Keeps a copy of @symtab. True if it did, and the caller is to fill in the rest of @place. */
bool pd_shelve(struct pd_shelved *place, const struct pd_symtab *symtab, struct pd_job *job);
/* Replaces @symtab by a copy of the one that was kept. False if there is none. */
bool pd_unshelve(const struct pd_shelved *place, struct pd_symtab *symtab, struct pd_job *job);
void pd_shelf_free(struct pd_shelf *shelf);
