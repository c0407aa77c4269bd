#include "readers/lines/units.h"

#include <dwarf.h>

/* As many references as dwarf_attr_integrate() follows. */
#define MAX_ORIGINS 17

/* A unit and a line table both start with their length. Returns the one that @rest starts with. */
static struct pd_span load_counted(struct pd_lazy_section *section, struct pd_cursor rest)
{
	const u8 *start = rest.next;

	pd_lazy_load(section, (struct pd_span){ start, sizeof(u32) + sizeof(u64) });
	u64 length = pd_take_u32(&rest);

	if (length == DWARF3_LENGTH_64_BIT)
		length = pd_take_u64(&rest);
	pd_take_bytes(&rest, length);
	struct pd_span whole = { start, (size_t)((rest.overrun ? rest.end : rest.next) - start) };

	pd_lazy_load(section, whole);
	return whole;
}

/* libdw keeps what it needs of each unit's header, and does not read that again. */
bool pd_dwarf_walk_units(struct pd_dwarf_file *file, void (*visit)(void *context, Dwarf_Die *unit),
			 void *context, struct pd_job *job)
{
	struct pd_inflated *inflated = &file->inflated;
	struct pd_cursor rest = pd_cursor_over(
		inflated->units ? pd_lazy_bytes(inflated->units) : pd_span_of(""), file->order);
	Dwarf_Die die;

	for (Dwarf_CU *unit = NULL; (visit || inflated->units) && !pd_failed(job);) {
		struct pd_span bytes = load_counted(inflated->units, rest);

		if ((bytes.size && !pd_push(&file->lazy_units, bytes, job)) ||
		    dwarf_get_units(file->dwarf, unit, &unit, NULL, NULL, &die, NULL))
			break;
		if (visit)
			visit(context, &die);
		pd_lazy_unload(inflated->units, pd_take_bytes(&rest, bytes.size));
	}
	return !pd_failed(job) && pd_lazy_is_sound(inflated->units) &&
	       pd_lazy_is_sound(inflated->strings) && pd_lazy_is_sound(inflated->lines);
}

static int compare_place(const void *place, const void *unit)
{
	const struct pd_span *bytes = unit;

	return (uintptr_t)place - (uintptr_t)bytes->data < bytes->size
		       ? 0
		       : PD_COMPARE((uintptr_t)place, (uintptr_t)bytes->data);
}

void pd_dwarf_load_unit(const struct pd_dwarf_file *file, const Dwarf_Die *die)
{
	for (; file; file = file->shared) {
		const struct pd_span *unit =
			file->lazy_units.count
				? bsearch(die->addr, file->lazy_units.items, file->lazy_units.count,
					  sizeof(*unit), compare_place)
				: NULL;

		if (unit)
			pd_lazy_load(file->inflated.units, *unit);
	}
}

void pd_dwarf_load_strings(const struct pd_dwarf_file *file)
{
	for (; file; file = file->shared)
		if (file->inflated.strings)
			pd_lazy_load(file->inflated.strings, pd_lazy_bytes(file->inflated.strings));
}

/* After link-time optimization or dwz, an entry's origin lies in another unit. */
static bool step_to_origin(const struct pd_dwarf_file *file, Dwarf_Die *die)
{
	Dwarf_Attribute reference;
	Dwarf_Die origin;

	if ((!dwarf_attr(die, DW_AT_abstract_origin, &reference) &&
	     !dwarf_attr(die, DW_AT_specification, &reference)) ||
	    !dwarf_formref_die(&reference, &origin))
		return false;
	pd_dwarf_load_unit(file, &origin);
	*die = origin;
	return true;
}

static void load_origins(const struct pd_dwarf_file *file, Dwarf_Die die, unsigned attribute)
{
	for (unsigned i = 0; i < MAX_ORIGINS && !dwarf_hasattr(&die, attribute); i++)
		if (!step_to_origin(file, &die))
			return;
}

Dwarf_Die pd_dwarf_declaration(const struct pd_dwarf_file *file, Dwarf_Die die)
{
	for (unsigned i = 0; i < MAX_ORIGINS; i++)
		if (!step_to_origin(file, &die))
			break;
	return die;
}

const char *pd_dwarf_text(const struct pd_dwarf_file *file, Dwarf_Die *die, unsigned attribute)
{
	Dwarf_Attribute found;

	if (file->lazy_units.count || (file->shared && file->shared->lazy_units.count))
		load_origins(file, *die, attribute);
	const char *text = dwarf_formstring(dwarf_attr_integrate(die, attribute, &found));

	for (; file; file = file->shared)
		pd_lazy_load_text(file->inflated.strings, text);
	return text;
}

struct pd_cursor pd_dwarf_line_program(const struct pd_dwarf_file *file, Dwarf_Die *unit)
{
	struct pd_cursor program = pd_cursor_over(file->line_programs, file->order);
	Dwarf_Attribute attribute;
	Dwarf_Word offset;

	if (dwarf_formudata(dwarf_attr(unit, DW_AT_stmt_list, &attribute), &offset))
		offset = pd_cursor_left(&program);
	pd_take_bytes(&program, offset);
	load_counted(file->inflated.lines, program);
	return program;
}
