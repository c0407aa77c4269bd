/*
 * A unit's line table. libdw sorts the rows of all its sequences together, which mixes those of
 * discarded functions, left at address 0 and up, into the code that really lies there.
 */
#pragma once

#include "format/base/cursor.h"
#include "readers/lines/ranges.h"

struct pd_line_row {
	u64 address;
	u32 file; /* from 1, or in DWARF 5 from 0 */
	u32 line; /* 0 if the code has none */
};

/* It starts zeroed. */
struct pd_line_table {
	PD_VECTOR(struct pd_line_row) rows;
	PD_VECTOR(u32) ends; /* of each sequence, in @rows */
	struct pd_code_ranges sequences;
	/* Before DWARF 5, the program may add files to these, which crashes libdw 0.192. */
	u32 header_files;
	PD_VECTOR(const char *) added_files; /* each may be NULL */
	bool uses_debug_str; /* for the names in its header, which compilers as a rule do not */
};

/* @program is .debug_line from the unit's offset on. What follows damage is left out. */
void pd_line_table_read(struct pd_line_table *table, struct pd_cursor program, struct pd_job *job);
void pd_line_table_free(struct pd_line_table *table);
/* NULL if no sequence holds @address. */
const struct pd_line_row *pd_line_table_row(const struct pd_line_table *table, u64 address);
