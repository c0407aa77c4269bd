#include "readers/lines/lines.h"

#include "readers/lines/debug_info.h"
#include "readers/symbols/jit/jitdump.h"

void pd_lines_free(struct pd_lines *lines)
{
	for (struct pd_hash_entry *entry = NULL;
	     (entry = pd_hash_next(&lines->debug_infos, entry));)
		pd_debug_info_free(entry->pointer);
	pd_hash_free(&lines->debug_infos);
	pd_hash_free(&lines->functions);
}

static struct pd_debug_info *debug_info_of(struct pd_lines *lines,
					   const struct pd_dso_data *dso_data)
{
	struct pd_hash_entry *entry = pd_hash_find(&lines->debug_infos, (uintptr_t)dso_data, 0);

	if (entry)
		return entry->pointer;
	entry = pd_hash_add(&lines->debug_infos, (uintptr_t)dso_data, 0, lines->dsos->capture->job);
	return entry ? entry->pointer = pd_debug_info_new(lines->dsos, dso_data) : NULL;
}

static struct pd_location *read_jitdump(struct pd_capture *capture,
					const struct pd_dso_data *dso_data, u64 offset)
{
	const struct pd_symtab_entry *function = pd_symtab_entry_at(&dso_data->symtab, offset);
	const struct pd_source_line *source =
		function ? pd_jitdump_line(dso_data->jitdump, function->start, offset) : NULL;
	struct pd_location *location = source ? pd_location_new(capture, 1) : NULL;

	if (location) {
		location->has_inlines = true; /* the format has none */
		location->levels[0].source = *source;
	}
	return location;
}

static struct pd_location *read_location(struct pd_lines *lines, const struct pd_dso_data *dso_data,
					 u64 offset)
{
	if (dso_data->jitdump)
		return read_jitdump(lines->dsos->capture, dso_data, offset);
	struct pd_debug_info *info = debug_info_of(lines, dso_data);

	return info ? pd_debug_info_location(info, offset, lines->dsos->options.inlines) : NULL;
}

static struct pd_location *location_at(struct pd_lines *lines, struct pd_dso_data *dso_data,
				       u64 offset)
{
	bool with_inlines = lines->dsos->options.inlines;
	const struct pd_hash_entry *entry = pd_hash_find(&dso_data->locations, offset, 0);
	struct pd_location *known = entry ? entry->pointer : NULL;

	if (entry && (!known || known->has_inlines || !with_inlines))
		return known;
	struct pd_location *location = read_location(lines, dso_data, offset);

	if (!location)
		return known;
	pd_hash_put(&dso_data->locations, offset, 0, location, lines->dsos->capture->job);
	return location;
}

/* Every copy of a function gets the same symbol, so that they add up in a profile. */
static const struct pd_symbol *symbol_of(struct pd_lines *lines, const struct pd_dso_data *dso_data,
					 const struct pd_name *function)
{
	struct pd_capture *capture = lines->dsos->capture;
	struct pd_hash_entry *entry =
		pd_hash_add(&lines->functions, (uintptr_t)dso_data, function->id, capture->job);

	if (!entry || entry->pointer)
		return entry ? entry->pointer : NULL;
	struct pd_symbol *symbol = pd_arena_new(&capture->arena, struct pd_symbol, capture->job);

	if (!symbol)
		return NULL;
	symbol->name = pd_demangle(function->text, pd_name_style_of(lines->dsos), capture);
	return entry->pointer = symbol->name ? symbol : NULL;
}

struct pd_location *pd_lines_find(struct pd_lines *lines, const struct pd_frame *frame,
				  bool is_return_address)
{
	if (!frame->dso || lines->dsos->options.no_symbols)
		return NULL;
	struct pd_dso_data *dso_data = pd_dso_data_of(frame->dso);

	pd_dsos_load(lines->dsos, frame->dso);
	struct pd_location *location =
		location_at(lines, dso_data, frame->offset - is_return_address);

	lines->was_asked = true;
	lines->has_answered |= location != NULL;
	for (u32 i = 0; location && lines->dsos->options.inlines && i + 1 < location->depth; i++)
		if (!location->levels[i].symbol && location->levels[i].function)
			location->levels[i].symbol =
				symbol_of(lines, dso_data, location->levels[i].function);
	return location;
}

void pd_lines_finish(struct pd_lines *lines)
{
	if (lines->was_asked && !lines->has_answered)
		pd_capture_warn(lines->dsos->capture,
				"found no debug information for source lines or inline frames; "
				"build with -g, or install the debug packages");
}
