/*
 * The ways into a file's DWARF. libdw takes whole sections to be in memory, but large compressed
 * ones are lazy, so each of these first loads what libdw is about to read.
 */
#pragma once

#include "readers/lines/dwarf_file.h"

/*
 * Calls @visit, which may be NULL, with the first entry of each unit. It must come before the rest,
 * and only once. False if a compressed section proves to be damaged, or on failure.
 */
bool pd_dwarf_walk_units(struct pd_dwarf_file *file, void (*visit)(void *context, Dwarf_Die *unit),
			 void *context, struct pd_job *job);
/* The unit that @die is in, so that libdw may be asked about any entry there. */
void pd_dwarf_load_unit(const struct pd_dwarf_file *file, const Dwarf_Die *die);
/* For when libdw is to follow references to strings itself. */
void pd_dwarf_load_strings(const struct pd_dwarf_file *file);

/* The last of @die's origins, which lies where the source declares it; or @die itself. */
Dwarf_Die pd_dwarf_declaration(const struct pd_dwarf_file *file, Dwarf_Die die);
/* Its own or its origin's; NULL if neither has the attribute. */
const char *pd_dwarf_text(const struct pd_dwarf_file *file, Dwarf_Die *die, unsigned attribute);
/* .debug_line from @unit's table on; empty if it has none. */
struct pd_cursor pd_dwarf_line_program(const struct pd_dwarf_file *file, Dwarf_Die *unit);
