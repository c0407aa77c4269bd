#include "analyze/lines/lines.h"

#include "analyze/lines/debug_info.h"
#include "analyze/symbols/demangle.h"

#include <inttypes.h>

void pd_lines_free(struct pd_lines *lines)
{
	for (struct pd_hash_entry *entry = NULL;
	     (entry = pd_hash_next(&lines->debug_infos, entry));)
		pd_debug_info_free(entry->pointer);
	pd_hash_free(&lines->debug_infos);
	pd_hash_free(&lines->functions);
}

static struct pd_debug_info *debug_info_of(struct pd_lines *lines, const struct pd_image *image)
{
	struct pd_hash_entry *entry = pd_hash_find(&lines->debug_infos, (uintptr_t)image, 0);

	if (entry)
		return entry->pointer;
	entry = pd_hash_add(&lines->debug_infos, (uintptr_t)image, 0,
			    lines->catalog->capture->error);
	return entry ? entry->pointer = pd_debug_info_new(lines->catalog, image) : NULL;
}

static struct pd_code_origin *origin_at(struct pd_lines *lines, struct pd_image *image, u64 offset)
{
	bool with_inlines = lines->catalog->options.inlines;
	const struct pd_hash_entry *entry = pd_hash_find(&image->origins, offset, 0);
	struct pd_code_origin *known = entry ? entry->pointer : NULL;

	if (entry && (!known || known->has_inlines || !with_inlines))
		return known;
	struct pd_debug_info *info = debug_info_of(lines, image);
	struct pd_code_origin *origin =
		info ? pd_debug_info_origin(info, offset, with_inlines) : NULL;

	if (!origin)
		return known;
	pd_hash_put(&image->origins, offset, 0, origin, lines->catalog->capture->error);
	return origin;
}

/* Every copy of a function gets the same symbol, so that they add up in a profile. */
static const struct pd_symbol *symbol_of(struct pd_lines *lines, const struct pd_image *image,
					 const struct pd_name *function)
{
	struct pd_capture *capture = lines->catalog->capture;
	struct pd_hash_entry *entry =
		pd_hash_add(&lines->functions, (uintptr_t)image, function->id, capture->error);

	if (!entry || entry->pointer)
		return entry ? entry->pointer : NULL;
	struct pd_symbol *symbol = pd_arena_new(&capture->arena, struct pd_symbol, capture->error);

	if (!symbol)
		return NULL;
	symbol->name = lines->catalog->options.no_demangle ? function
							   : pd_demangle(function->text, capture);
	return entry->pointer = symbol->name ? symbol : NULL;
}

struct pd_code_origin *pd_lines_find(struct pd_lines *lines, const struct pd_frame *frame,
				     bool is_return_address)
{
	if (!frame->object || lines->catalog->options.no_symbols)
		return NULL;
	struct pd_image *image = pd_image_of(frame->object);

	pd_catalog_load(lines->catalog, frame->object);
	struct pd_code_origin *origin = origin_at(lines, image, frame->offset - is_return_address);

	lines->was_asked = true;
	lines->has_answered |= origin != NULL;
	for (u32 i = 0; origin && lines->catalog->options.inlines && i + 1 < origin->depth; i++)
		if (!origin->levels[i].symbol && origin->levels[i].function)
			origin->levels[i].symbol =
				symbol_of(lines, image, origin->levels[i].function);
	return origin;
}

const struct pd_name *pd_lines_srcline(struct pd_lines *lines, struct pd_code_origin *origin)
{
	const struct pd_source_line *source = pd_origin_source(origin, 0);

	if (source && !origin->srcline)
		origin->srcline = pd_capture_format(lines->catalog->capture, "%s:%" PRIu32,
						    basename(source->file->text), source->line);
	return source ? origin->srcline : NULL;
}

void pd_lines_finish(struct pd_lines *lines)
{
	if (lines->was_asked && !lines->has_answered)
		pd_capture_warn(lines->catalog->capture,
				"found no debug information for source lines or inline frames; "
				"build with -g, or install the debug packages");
}
