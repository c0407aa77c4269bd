/* Naming addresses: from what the capture stores, and else from files, each loaded on first use. */
#include "analyze/symbols/paged_list.h"
#include "analyze/symbols/search.h"
#include "format/base/text.h"

/* Containers, or a rebuild while recording, give one path several build ids. */
static bool has_several_builds(struct pd_catalog *catalog, const struct pd_name *path)
{
	struct pd_capture *capture = catalog->capture;

	while (catalog->build_ids_seen < capture->build_ids.count) {
		const struct pd_recorded_build_id *entry =
			&capture->build_ids.items[catalog->build_ids_seen++];
		struct pd_hash_entry *builds =
			entry->cpumode == PD_CPUMODE_USER
				? pd_hash_add(&catalog->builds_by_path, entry->path->id, 0,
					      capture->error)
				: NULL;

		if (builds)
			builds->number++;
	}
	const struct pd_hash_entry *builds = pd_hash_find(&catalog->builds_by_path, path->id, 0);

	return builds && builds->number > 1;
}

static void adopt_recorded_build_id(struct pd_catalog *catalog, struct pd_object *object)
{
	const struct pd_recorded_build_id *recorded = pd_capture_build_id(
		catalog->capture, object->path, object->cpumode == PD_CPUMODE_GUEST_KERNEL);

	if (!recorded || object->build_id.size)
		return;
	pd_image_of(object)->is_ambiguous = has_several_builds(catalog, object->path);
	if (!pd_image_of(object)->is_ambiguous)
		object->build_id = recorded->id;
}

static void adopt_stored(struct pd_catalog *catalog, struct pd_image *image)
{
	struct pd_stored *stored = pd_store_find(&catalog->store, image, catalog->capture);

	if (!stored)
		return;
	image->stored = stored;
	image->file_build_id = stored->build_id;
	image->object.has_only_exports = stored->has_only_exports;
	image->origins = stored->origins;
	image->instruction_sizes = stored->instruction_sizes;
	stored->origins = stored->instruction_sizes = (struct pd_hash){ 0 };
	pd_image_report(image, stored->is_stripped ? PD_SYMBOLS_STRIPPED : PD_SYMBOLS_LOADED,
			PD_EMBEDDED_SOURCE, catalog->capture);
}

/* False if it can have no symbols. */
static bool prepare(struct pd_catalog *catalog, struct pd_image *image)
{
	struct pd_object *object = &image->object;
	bool is_disabled = catalog->options.no_symbols;

	if (object->kind == PD_OBJECT_MEMORY)
		return false;
	if (object->status == PD_SYMBOLS_UNNEEDED) {
		object->status = is_disabled ? PD_SYMBOLS_DISABLED : PD_SYMBOLS_NOT_FOUND;
		adopt_recorded_build_id(catalog, object);
		if (!is_disabled)
			adopt_stored(catalog, image);
	}
	return !is_disabled;
}

void pd_catalog_load(struct pd_catalog *catalog, struct pd_object *object)
{
	struct pd_image *image = pd_image_of(object);

	if (image->searched || !prepare(catalog, image))
		return;
	image->searched = true;
	pd_search_symbols(catalog, image);
}

static bool name_from(struct pd_catalog *catalog, struct pd_symtab *symtab, u64 address,
		      struct pd_frame *frame)
{
	const struct pd_symbol *symbol =
		pd_symtab_find(symtab, address, !catalog->options.no_demangle, catalog->capture);

	if (!symbol || address - symbol->start > frame->offset)
		return false;
	frame->symbol = symbol;
	frame->symbol_offset = (u32)(address - symbol->start);
	return true;
}

void pd_catalog_name_frame(struct pd_catalog *catalog, struct pd_frame *frame)
{
	struct pd_image *image = pd_image_of(frame->object);
	u64 address;

	if (!prepare(catalog, image))
		return;
	if (image->stored && pd_stored_address(image->stored, image, frame->offset, &address) &&
	    name_from(catalog, &image->stored->symtab, address, frame))
		return;
	pd_catalog_load(catalog, frame->object);
	if (pd_image_address(image, frame->offset, &address))
		name_from(catalog,
			  image->paged_list ? pd_paged_list_table(image->paged_list, address)
					    : &image->symtab,
			  address, frame);
}

static bool lacks_symbols(const struct pd_object *object)
{
	return object->samples && object->status > PD_SYMBOLS_DISABLED &&
	       object->status != PD_SYMBOLS_LOADED;
}

static void warn_of_missing_symbols(struct pd_capture *capture)
{
	const struct pd_object *hottest = NULL;
	bool for_kernel = false, for_files = false;
	size_t count = 0;
	u64 samples = 0;

	pd_for_each(object, &capture->objects) {
		if (!lacks_symbols(*object))
			continue;
		count++;
		samples += (*object)->samples;
		*((*object)->cpumode == PD_CPUMODE_USER ? &for_files : &for_kernel) = true;
		if (!hottest || (*object)->samples > hottest->samples)
			hottest = *object;
	}
	/* A stray sample in the vdso is not worth a warning. */
	if (!hottest || samples < capture->totals.samples / 100)
		return;
	pd_capture_warn(capture,
			"no symbols for %zu object%s with %u%% of the samples, chiefly %s; pass "
			"%s%s%s from the recording machine ('pdconv info' has the details)",
			count, pd_plural(count),
			(unsigned)(100.0 * (double)samples / (double)capture->totals.samples),
			hottest->name->text, for_files ? "--symfs DIR" : "",
			for_files && for_kernel ? " and " : "",
			for_kernel ? "--kallsyms FILE" : "");
}

void pd_catalog_finish(struct pd_catalog *catalog)
{
	pd_for_each(object, &catalog->capture->objects)
		adopt_recorded_build_id(catalog, *object);
	warn_of_missing_symbols(catalog->capture);
}
