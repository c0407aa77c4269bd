#include "readers/lines/function_names.h"

#include "readers/lines/units.h"

#include <dwarf.h>

/* Only damaged entries, which may refer to each other, nest deeper. */
#define MAX_SCOPES 64

static bool is_named_scope(int tag)
{
	return tag == DW_TAG_namespace || tag == DW_TAG_class_type ||
	       tag == DW_TAG_structure_type || tag == DW_TAG_union_type || tag == DW_TAG_subprogram;
}

/* Entries do not point to their parents, but each lies between its parent and the next sibling. */
static bool find_scope_around(Dwarf_Die *die, Dwarf_Die *scope)
{
	Dwarf_Die at, next;
	bool found = false;

	if (!dwarf_diecu(die, &at, NULL, NULL))
		return false;
	while (!dwarf_child(&at, &at)) {
		while (!dwarf_siblingof(&at, &next) && (uintptr_t)next.addr <= (uintptr_t)die->addr)
			at = next;
		if (at.addr == die->addr)
			return found;
		if (is_named_scope(dwarf_tag(&at))) {
			*scope = at;
			found = true;
		}
	}
	return false;
}

/* A scope without a name is spelled much as by the demangler. */
static const char *own_name(const struct pd_function_names *names, Dwarf_Die *die,
			    const char *member)
{
	const char *name = pd_dwarf_text(names->file, die, DW_AT_name);

	if (name || !member)
		return name;
	if (dwarf_tag(die) == DW_TAG_namespace)
		return "(anonymous namespace)";
	return pd_starts_with(member, "operator()") ? "{lambda}" : "{unnamed type}";
}

/* @member is the name of what was found inside @die, or NULL for the function itself. */
static const struct pd_name *qualified_name(struct pd_function_names *names, Dwarf_Die die,
					    const char *member, unsigned depth)
{
	const char *own = own_name(names, &die, member);
	Dwarf_Die declaration = pd_dwarf_declaration(names->file, die), scope;

	if (!own)
		return NULL;
	/* An unnamed type is spelled by its member, so the spelling is part of the key. */
	const struct pd_name *name =
		pd_hash_get(&names->qualified, (uintptr_t)declaration.addr, (uintptr_t)own);

	if (name)
		return name;
	const struct pd_name *outer = depth < MAX_SCOPES && find_scope_around(&declaration, &scope)
					      ? qualified_name(names, scope, own, depth + 1)
					      : NULL;

	name = outer ? pd_intern_format(names->job, "%s::%s", outer->text, own)
		     : pd_intern_text(names->job, own);
	pd_hash_put(&names->qualified, (uintptr_t)declaration.addr, (uintptr_t)own, (void *)name,
		    names->job);
	return name;
}

static bool is_in_c(Dwarf_Die *unit)
{
	int language = dwarf_srclang(unit);

	return language == DW_LANG_C || language == DW_LANG_C89 || language == DW_LANG_C99 ||
	       language == DW_LANG_C11;
}

const struct pd_name *pd_function_name(struct pd_function_names *names, Dwarf_Die *die)
{
	const char *name = pd_dwarf_text(names->file, die, DW_AT_linkage_name);
	Dwarf_Die unit;

	if (!name)
		name = pd_dwarf_text(names->file, die, DW_AT_MIPS_linkage_name);
	if (!name && dwarf_diecu(die, &unit, NULL, NULL) && !is_in_c(&unit))
		return qualified_name(names, *die, NULL, 0);
	if (!name)
		name = pd_dwarf_text(names->file, die, DW_AT_name);
	return name ? pd_intern_text(names->job, name) : NULL;
}

void pd_function_names_free(struct pd_function_names *names)
{
	pd_hash_free(&names->qualified);
}
