#include "readers/lines/debug_info.h"

#include "readers/lines/dwz_dwo.h"
#include "readers/lines/function_names.h"
#include "readers/lines/line_table.h"
#include "readers/lines/units.h"

#include <dwarf.h>

/* Bounds the recursion; compilers nest a few dozen deep. */
#define MAX_NESTING 1024

/* A function, or a copy of one that was inlined. */
struct scope {
	Dwarf_Die die;
	u32 caller; /* the scope that it was inlined into, or PD_NO_OWNER */
};

struct unit {
	Dwarf_Die die;
	bool has_lines, is_indexed;
	struct pd_line_table lines;
	PD_VECTOR(struct scope) scopes;
	struct pd_code_ranges ranges; /* of the scopes */
};

struct pd_debug_info {
	struct pd_capture *capture;
	const struct pd_dsos *dsos;
	const struct pd_dso_data *dso_data;
	bool was_opened;
	struct pd_dwarf_file file;
	struct pd_function_names names;
	PD_VECTOR(struct unit) units;
	struct pd_code_ranges ranges; /* of the units */
};

struct query {
	struct pd_debug_info *info;
	u64 offset;
	bool with_inlines;
	struct pd_location *answer;
};

/* Each unit that had a copy of a shared function claims it, and the linker kept the first's. */
static u32 rank_of_unit(u32 index)
{
	return PD_NO_OWNER - 1 - index;
}

static const struct pd_line_table *lines_of(const struct pd_debug_info *info, struct unit *unit)
{
	if (!unit->has_lines)
		pd_line_table_read(&unit->lines, pd_dwarf_line_program(&info->file, &unit->die),
				   info->capture->job);
	unit->has_lines = true;
	return &unit->lines;
}

/* The units that 'perf inject --jit' writes do not say where their code is, but their lines do. */
static void add_unit_ranges(struct pd_debug_info *info, struct unit *unit, u32 rank)
{
	struct pd_job *job = info->capture->job;

	if (pd_code_ranges_add(&info->ranges, &unit->die, rank, job) ||
	    dwarf_tag(&unit->die) != DW_TAG_compile_unit)
		return;
	const struct pd_line_table *lines = lines_of(info, unit);

	pd_for_each(sequence, &lines->sequences)
		pd_code_ranges_add_one(&info->ranges, sequence->start, sequence->end, rank, job);
}

static void free_unit(struct unit *unit)
{
	pd_line_table_free(&unit->lines);
	pd_free(unit->scopes.items);
	pd_free(unit->ranges.items);
}

static void index_unit(void *context, Dwarf_Die *die)
{
	struct pd_debug_info *info = context;
	u32 index = (u32)info->units.count;
	size_t ranges_before = info->ranges.count;

	if (!pd_push(&info->units, (struct unit){ .die = *die }, info->capture->job))
		return;
	add_unit_ranges(info, &info->units.items[index], rank_of_unit(index));
	if (info->ranges.count == ranges_before)
		free_unit(&info->units.items[--info->units.count]);
}

/* .debug_aranges would be quicker, but clang does not write it. */
static void index_units(struct pd_debug_info *info)
{
	if (!pd_dwarf_walk_units(&info->file, index_unit, info, info->capture->job)) {
		pd_capture_warn(info->capture, "the compressed debug information in %s is damaged",
				info->file.path);
		info->ranges.count = 0;
	}
	pd_code_ranges_seal(&info->ranges);
}

static void open_file(struct pd_debug_info *info)
{
	info->was_opened = true;
	if (pd_dwarf_open_info(&info->file, info->dso_data->debug_file, info->dsos) ||
	    pd_dwarf_open_info(&info->file, info->dso_data->code_file, info->dsos))
		index_units(info);
}

struct pd_debug_info *pd_debug_info_new(const struct pd_dsos *dsos,
					const struct pd_dso_data *dso_data)
{
	struct pd_debug_info *info = pd_new(struct pd_debug_info, dsos->capture->job);

	if (info)
		*info = (struct pd_debug_info){ .capture = dsos->capture,
						.dsos = dsos,
						.dso_data = dso_data,
						.names = { .file = &info->file,
							   .job = dsos->capture->job } };
	return info;
}

void pd_debug_info_free(struct pd_debug_info *info)
{
	if (!info)
		return;
	pd_for_each(unit, &info->units)
		free_unit(unit);
	pd_free(info->units.items);
	pd_free(info->ranges.items);
	pd_function_names_free(&info->names);
	pd_dwarf_close(&info->file);
	pd_free(info);
}

static bool may_hold_code(int tag)
{
	return tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine ||
	       tag == DW_TAG_lexical_block || tag == DW_TAG_try_block ||
	       tag == DW_TAG_catch_block || tag == DW_TAG_namespace || tag == DW_TAG_module ||
	       tag == DW_TAG_class_type || tag == DW_TAG_structure_type ||
	       tag == DW_TAG_union_type || tag == DW_TAG_enumeration_type;
}

/* Returns the scope that the children of @die are in. */
static u32 add_scope(struct unit *unit, Dwarf_Die *die, u32 outer, struct pd_job *job)
{
	int tag = dwarf_tag(die);
	u32 index = (u32)unit->scopes.count;
	struct scope scope = { *die, tag == DW_TAG_subprogram ? PD_NO_OWNER : outer };

	if (tag != DW_TAG_subprogram && (tag != DW_TAG_inlined_subroutine || outer == PD_NO_OWNER))
		return outer;
	/* An inlined copy without code of its own may still hold others that have some. */
	if (!pd_code_ranges_add(&unit->ranges, die, index, job) && tag == DW_TAG_subprogram)
		return PD_NO_OWNER;
	return pd_push(&unit->scopes, scope, job) ? index : PD_NO_OWNER;
}

static void add_scopes_under(struct unit *unit, Dwarf_Die *parent, u32 outer, unsigned nesting,
			     struct pd_job *job)
{
	Dwarf_Die die;

	if (nesting > MAX_NESTING || dwarf_child(parent, &die))
		return;
	do {
		if (may_hold_code(dwarf_tag(&die)))
			add_scopes_under(unit, &die, add_scope(unit, &die, outer, job), nesting + 1,
					 job);
	} while (!pd_failed(job) && !dwarf_siblingof(&die, &die));
}

static void index_scopes(const struct pd_debug_info *info, struct unit *unit)
{
	struct pd_job *job = info->capture->job;
	Dwarf_Die whole = pd_dwarf_whole_unit(&info->file, &unit->die, info->capture);

	unit->is_indexed = true;
	add_scopes_under(unit, &whole, PD_NO_OWNER, 0, job);
	pd_code_ranges_seal(&unit->ranges);
}

static const char *file_name(const struct pd_debug_info *info, struct unit *unit, size_t index)
{
	const struct pd_line_table *lines = &unit->lines;
	Dwarf_Files *files;

	if (index > lines->header_files) {
		index -= (size_t)lines->header_files + 1;
		return index < lines->added_files.count ? lines->added_files.items[index] : NULL;
	}
	if (lines->uses_debug_str)
		pd_dwarf_load_strings(&info->file);
	return dwarf_getsrcfiles(&unit->die, &files, NULL)
		       ? NULL
		       : dwarf_filesrc(files, index, NULL, NULL);
}

static struct pd_source_line source_line(const struct pd_debug_info *info, struct unit *unit,
					 size_t file_index, u32 line)
{
	struct pd_capture *capture = info->capture;
	/* This comes first, as it also loads the folder for libdw. */
	const char *folder = pd_dwarf_text(&info->file, &unit->die, DW_AT_comp_dir);
	const char *file = line ? file_name(info, unit, file_index) : NULL;

	if (!file)
		return (struct pd_source_line){ 0 };
	size_t length = folder && *file != '/' ? strlen(folder) : 0;
	/* libdw has put the folder before the files that lie directly in it. */
	bool is_whole = !length || (!strncmp(file, folder, length) && file[length] == '/');

	return (struct pd_source_line){ is_whole ? pd_intern_text(capture->job, file)
						 : pd_intern_format(capture->job, "%s/%s", folder,
								    file),
					line };
}

static struct pd_source_line line_at(const struct pd_debug_info *info, struct unit *unit,
				     u64 address)
{
	const struct pd_line_row *row = pd_line_table_row(lines_of(info, unit), address);

	return row ? source_line(info, unit, row->file, row->line) : (struct pd_source_line){ 0 };
}

static struct pd_source_line call_site(const struct pd_debug_info *info, struct unit *unit,
				       Dwarf_Die *die)
{
	Dwarf_Attribute attribute;
	Dwarf_Word file, line;

	if (dwarf_formudata(dwarf_attr(die, DW_AT_call_file, &attribute), &file) ||
	    dwarf_formudata(dwarf_attr(die, DW_AT_call_line, &attribute), &line))
		return (struct pd_source_line){ 0 };
	return source_line(info, unit, (size_t)file, (u32)line);
}

static u32 depth_of(const struct unit *unit, u32 scope)
{
	u32 depth = 0;

	for (; scope != PD_NO_OWNER; scope = unit->scopes.items[scope].caller)
		depth++;
	return PD_MAX(depth, 1);
}

static bool address_of(const struct pd_debug_info *info, u64 offset, u64 *address)
{
	const struct pd_dso_data *dso_data = info->dso_data;

	/* Of a module's sections, the capture places only the first. */
	if (info->file.linker) {
		*address = info->file.text_address + offset;
		return offset < info->file.text_size;
	}
	/* With its address hidden, there is no telling how far the kernel was moved. */
	return (dso_data->dso.kind != PD_DSO_KERNEL || dso_data->load_address) &&
	       pd_dso_address(dso_data, offset, address);
}

static struct pd_location *find_location(struct pd_debug_info *info, u64 offset, bool with_inlines)
{
	struct pd_capture *capture = info->capture;
	u64 address;
	u32 rank = address_of(info, offset, &address) ? pd_code_ranges_owner(&info->ranges, address)
						      : PD_NO_OWNER;

	if (rank == PD_NO_OWNER)
		return NULL;
	struct unit *unit = &info->units.items[rank_of_unit(rank)];

	pd_dwarf_load_unit(&info->file, &unit->die);
	if (with_inlines && !unit->is_indexed)
		index_scopes(info, unit);
	if (pd_failed(capture->job))
		return NULL;
	u32 index = with_inlines ? pd_code_ranges_owner(&unit->ranges, address) : PD_NO_OWNER;
	struct pd_location *location = pd_location_new(capture, depth_of(unit, index));

	if (!location)
		return NULL;
	location->has_inlines = with_inlines;
	location->levels[0].source = line_at(info, unit, address);
	for (u32 level = 1; level < location->depth; level++) {
		struct scope *scope = &unit->scopes.items[index];

		location->levels[level - 1].function = pd_function_name(&info->names, &scope->die);
		location->levels[level].source = call_site(info, unit, &scope->die);
		index = scope->caller;
	}
	return location;
}

static void answer(void *context)
{
	struct query *query = context;

	if (!query->info->was_opened)
		open_file(query->info);
	if (!pd_failed(query->info->capture->job))
		query->answer = find_location(query->info, query->offset, query->with_inlines);
}

struct pd_location *pd_debug_info_location(struct pd_debug_info *info, u64 offset,
					   bool with_inlines)
{
	struct query query = { info, offset, with_inlines, NULL };

	if (!info->was_opened || info->units.count)
		pd_dwarf_guard(answer, &query, info->capture->job);
	return query.answer;
}
