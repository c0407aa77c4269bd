/* What an inlined function is called. */
#pragma once

#include "format/base/hash.h"
#include "readers/lines/dwarf_file.h"

/* It starts zeroed but for @file and @job. */
struct pd_function_names {
	const struct pd_dwarf_file *file;
	struct pd_job *job;
	struct pd_hash qualified; /* by the place of the declaration */
};

/*
 * The linkage name of @die. GCC gives none to a C++ function that is local to its unit, such as a
 * lambda, so that gets its plain name after those of its scopes. NULL if it has no name at all.
 */
const struct pd_name *pd_function_name(struct pd_function_names *names, Dwarf_Die *die);
void pd_function_names_free(struct pd_function_names *names);
