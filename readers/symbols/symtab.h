/* A table from addresses to names, kept small: most of its symbols are never looked up. */
#pragma once

#include "format/model/capture.h"

/* How many symbols may lie inside another without hiding the rest of it. */
#define PD_MAX_NESTED_SYMBOLS 8

/* Of two names for one address, the higher is the better. */
enum pd_binding {
	PD_BINDING_WEAK,
	PD_BINDING_LOCAL,
	PD_BINDING_GLOBAL,
};

enum pd_name_style {
	PD_MANGLED,
	PD_DEMANGLED, /* as perf shows C++ and Rust names, without parameters or hash */
	PD_SIGNATURES,
};

struct pd_symtab_entry {
	u64 start; /* first, for pd_radix_sort() */
	u32 size;
	u32 name : 28; /* an offset into the table's text */
	u32 binding : 2;
	u32 is_thumb : 1;
	u32 unsized : 1; /* it ends at the next symbol, or after @size at the latest */
};

/* It starts zeroed. Add the symbols, seal it, then look up. */
struct pd_symtab {
	PD_VECTOR(struct pd_symtab_entry) entries;
	struct pd_buffer text;
	struct pd_symbol **found; /* by entry, made on first use */
	struct {
		u32 *firsts; /* the first entry in or after each slice, made on first use */
		u32 count, shift;
	} slices;
};

/* @entry's name is filled in from @name and @suffix. */
bool pd_symtab_add(struct pd_symtab *symtab, struct pd_symtab_entry entry, struct pd_span name,
		   const char *suffix, struct pd_job *job);
/* Sorts it and keeps the best name for each address. More may be added, and sealed again. */
void pd_symtab_seal(struct pd_symtab *symtab);
void pd_symtab_free(struct pd_symtab *symtab);

/* How many entries start at or before @address. */
size_t pd_symtab_count_up_to(const struct pd_symtab *symtab, u64 address);

/* These return NULL if no symbol covers @address. */
const struct pd_symtab_entry *pd_symtab_entry_at(const struct pd_symtab *symtab, u64 address);
const struct pd_symbol *pd_symtab_find(struct pd_symtab *symtab, u64 address,
				       enum pd_name_style style, struct pd_capture *capture);

static inline const char *pd_symtab_name(const struct pd_symtab *symtab,
					 const struct pd_symtab_entry *entry)
{
	return (const char *)symtab->text.items + entry->name;
}

/* Names that are not those of C++ or Rust stay as they are. */
const struct pd_name *pd_demangle(const char *name, enum pd_name_style style,
				  struct pd_capture *capture);
