/* The kernel's and its modules' symbols, from a kallsyms list where a right one can be had. */
#include "analyze/symbols/host.h"
#include "analyze/symbols/search.h"
#include "analyze/symbols/symbol_lists.h"
#include "format/base/elf_file.h"
#include "format/base/files.h"

#include <fcntl.h>

#define LIVE_KALLSYMS "/proc/kallsyms"
#define PAGE_SIZE 4096

/* Which list it is decides what it must prove. */
enum list_origin {
	GIVEN,	    /* nothing */
	SAME_BUILD, /* where its reference symbol is, for the shift */
	SAME_HOST,  /* that there is no shift */
};

static struct pd_symtab *module_table(void *context, struct pd_span name)
{
	struct pd_catalog *catalog = context;
	struct pd_capture *capture = catalog->capture;
	const struct pd_name *module = pd_capture_intern(capture, name);
	struct pd_symtab *table =
		module ? pd_hash_get(&catalog->module_symbols, module->id, 0) : NULL;

	if (table || !module)
		return table;
	table = pd_arena_new(&capture->arena, struct pd_symtab, capture->error);
	return table && pd_hash_put(&catalog->module_symbols, module->id, 0, table, capture->error)
		       ? table
		       : NULL;
}

static enum pd_symbol_status judge_list(const struct pd_image *image,
					const struct pd_kallsyms *list, enum list_origin origin)
{
	if (!image->symtab.entries.count)
		return PD_SYMBOLS_STRIPPED;
	if (origin != GIVEN && (!image->load_address || !list->reference_address))
		return PD_SYMBOLS_UNVERIFIED;
	return origin == SAME_HOST && list->reference_address != image->load_address
		       ? PD_SYMBOLS_UNVERIFIED
		       : PD_SYMBOLS_LOADED;
}

static bool try_list(struct pd_catalog *catalog, struct pd_image *image, const char *path,
		     enum list_origin origin)
{
	struct pd_error *error = catalog->capture->error;
	struct pd_kallsyms list = { path, &image->symtab, module_table, catalog,
				    .reference = image->reference->text };
	int fd = !path		   ? -1
		 : origin == GIVEN ? open(path, O_RDONLY | O_CLOEXEC)
				   : pd_open_regular(path, error);

	if (fd < 0)
		return origin == GIVEN && pd_fail_errno(error, "cannot open %s", path);
	list.is_strict = origin == GIVEN;
	if (!pd_read_kallsyms(fd, &list, error))
		return false;
	enum pd_symbol_status status = judge_list(image, &list, origin);

	pd_image_report(image, status, path, catalog->capture);
	if (status == PD_SYMBOLS_LOADED) {
		image->bias = image->load_address && list.reference_address
				      ? list.reference_address - image->load_address
				      : 0;
		return true;
	}
	pd_symtab_free(&image->symtab);
	for (struct pd_hash_entry *entry = NULL;
	     (entry = pd_hash_next(&catalog->module_symbols, entry));)
		pd_symtab_free(entry->pointer);
	return false;
}

static bool try_running_kernel(struct pd_catalog *catalog, struct pd_image *image)
{
	struct pd_object *object = &image->object;
	struct pd_build_id running =
		pd_build_id_of_notes("/sys/kernel/notes", catalog->capture->error);
	bool same_build = pd_build_ids_match(&running, &object->build_id);

	if (object->build_id.size ? !same_build : !pd_is_recording_host(catalog->capture))
		return false;
	catalog->kallsyms_is_live =
		try_list(catalog, image, LIVE_KALLSYMS, same_build ? SAME_BUILD : SAME_HOST);
	if (catalog->kallsyms_is_live && !same_build) {
		object->build_id = running;
		object->build_id_from_host = running.size;
	}
	return catalog->kallsyms_is_live;
}

void pd_search_kernel(struct pd_catalog *catalog, struct pd_image *image)
{
	const struct pd_symbol_options *options = &catalog->options;
	PD_AUTO_FREE char *cached = pd_cache_path(catalog, image, "/kallsyms");

	if (pd_failed(catalog->capture->error))
		return;
	if (options->kallsyms) {
		try_list(catalog, image, options->kallsyms, GIVEN);
	} else if (options->vmlinux) {
		pd_search_elf_files(catalog, image);
		if (image->object.status != PD_SYMBOLS_LOADED)
			pd_capture_warn(
				catalog->capture, "--vmlinux %s was not used: %s", options->vmlinux,
				image->object.source ? pd_symbol_status_text(image->object.status)
						     : "it is not an uncompressed ELF file");
	} else if (!try_running_kernel(catalog, image) &&
		   !try_list(catalog, image, cached, SAME_BUILD)) {
		pd_search_elf_files(catalog, image);
	}
}

/* A module may have been rebuilt and loaded again at the same address. */
static bool is_running_build(struct pd_catalog *catalog, const struct pd_object *module)
{
	PD_AUTO_FREE char *notes =
		pd_format(catalog->capture->error, "/sys/module/%.*s/notes/.note.gnu.build-id",
			  (int)module->name->length - 2, module->name->text + 1);

	if (!notes || !module->build_id.size)
		return notes;
	struct pd_build_id running = pd_build_id_of_notes(notes, catalog->capture->error);

	return pd_build_ids_match(&running, &module->build_id);
}

/* Modules move from boot to boot, by whole pages, so the list must show it where it was. */
static bool was_loaded_as_listed(const struct pd_image *image, const struct pd_symtab *listed)
{
	pd_for_each(entry, &listed->entries)
		if (entry->binding != PD_BINDING_WEAK)
			return entry->start - image->load_address < PAGE_SIZE;
	return false;
}

void pd_search_module(struct pd_catalog *catalog, struct pd_image *image)
{
	if (catalog->kernel)
		pd_catalog_load(catalog, &catalog->kernel->object);
	struct pd_symtab *listed = pd_hash_get(&catalog->module_symbols, image->object.name->id, 0);

	if (listed)
		pd_symtab_seal(listed);
	if (!listed || !catalog->kernel || !was_loaded_as_listed(image, listed) ||
	    (catalog->kallsyms_is_live && !is_running_build(catalog, &image->object))) {
		pd_search_elf_files(catalog, image);
		return;
	}
	image->symtab = *listed;
	*listed = (struct pd_symtab){ 0 };
	image->bias = image->load_address;
	image->object.status = PD_SYMBOLS_LOADED;
	image->object.source = catalog->kernel->object.source;
}
