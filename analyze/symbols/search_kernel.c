/* The kernel's and its modules' symbols, from a kallsyms list where a right one can be had. */
#include "analyze/symbols/host.h"
#include "analyze/symbols/paged_list.h"
#include "analyze/symbols/search.h"
#include "analyze/symbols/symbol_lists.h"
#include "format/base/elf_file.h"
#include "format/base/files.h"
#include "format/base/index.h"

#include <fcntl.h>

#define LIVE_KALLSYMS "/proc/kallsyms"
#define SMALLEST_PAGE 4096

/* Which list it is decides what it must prove. */
enum list_origin {
	GIVEN,	    /* nothing */
	RECORDED,   /* nothing either: simpleperf put it in the capture */
	SAME_BUILD, /* where its reference symbol is, for the shift */
	SAME_HOST,  /* that there is no shift */
};

static struct pd_symtab *module_table(void *context, struct pd_span name)
{
	struct pd_catalog *catalog = context;
	struct pd_capture *capture = catalog->capture;
	const struct pd_name *module = pd_capture_intern(capture, name);

	return module ? pd_find_or_alloc(&catalog->module_symbols, module->id, 0, &capture->arena,
					 sizeof(struct pd_symtab), capture->error)
		      : NULL;
}

static enum pd_symbol_status judge_list(const struct pd_image *kernel,
					const struct pd_kallsyms *list, enum list_origin origin)
{
	if (!list->kernel->entries.count)
		return PD_SYMBOLS_STRIPPED;
	if (origin >= SAME_BUILD && (!kernel->load_address || !list->reference_address))
		return PD_SYMBOLS_UNVERIFIED;
	return origin == SAME_HOST && list->reference_address != kernel->load_address
		       ? PD_SYMBOLS_UNVERIFIED
		       : PD_SYMBOLS_LOADED;
}

static int open_list(struct pd_catalog *catalog, const char *path, enum list_origin origin)
{
	struct pd_error *error = catalog->capture->error;

	if (origin == RECORDED)
		return pd_open_memory(pd_buffer_span(&catalog->recorded_kallsyms), error);
	if (origin != GIVEN)
		return pd_open_regular(path, error);
	int fd = open(path, O_RDONLY | O_CLOEXEC);

	if (fd < 0)
		pd_error_set_errno(error, "cannot open %s", path);
	return fd;
}

/* Loads @kernel and the modules' tables from a list. */
static bool try_list(struct pd_catalog *catalog, struct pd_image *kernel, const char *path,
		     enum list_origin origin)
{
	struct pd_capture *capture = catalog->capture;
	struct pd_kallsyms list = {
		path,	 &kernel->symtab,	  module_table,
		catalog, kernel->reference->text, .is_strict = origin == GIVEN
	};
	int fd = open_list(catalog, path, origin);

	if (fd < 0)
		return false;
	enum pd_symbol_status status = pd_read_kallsyms(fd, &list, capture->error)
					       ? judge_list(kernel, &list, origin)
					       : PD_SYMBOLS_STRIPPED;

	pd_image_report(kernel, status, path, capture);
	if (status != PD_SYMBOLS_LOADED) {
		pd_symtab_free(&kernel->symtab);
		return false;
	}
	kernel->bias = kernel->load_address && list.reference_address
			       ? list.reference_address - kernel->load_address
			       : 0;
	catalog->module_list = pd_capture_intern(capture, pd_span_of(path));
	return true;
}

static bool try_running_kernel(struct pd_catalog *catalog, struct pd_image *kernel)
{
	struct pd_object *object = &kernel->object;
	struct pd_build_id running =
		pd_build_id_of_notes("/sys/kernel/notes", catalog->capture->error);
	bool same_build = pd_build_ids_match(&running, &object->build_id);

	if (object->build_id.size ? !same_build : !pd_is_recording_host(catalog->capture))
		return false;
	catalog->module_list_is_live =
		try_list(catalog, kernel, LIVE_KALLSYMS, same_build ? SAME_BUILD : SAME_HOST);
	if (catalog->module_list_is_live && !same_build) {
		object->build_id = running;
		object->build_id_from_host = running.size;
	}
	return catalog->module_list_is_live;
}

/* The one list that can speak for the modules too. It may be a pipe, so it is read only once. */
static bool try_module_list(struct pd_catalog *catalog, struct pd_image *kernel)
{
	if (catalog->sought_module_list)
		return false;
	catalog->sought_module_list = true;
	if (catalog->options.kallsyms)
		return try_list(catalog, kernel, catalog->options.kallsyms, GIVEN);
	if (catalog->recorded_kallsyms.count)
		return try_list(catalog, kernel, PD_EMBEDDED_SOURCE, RECORDED);
	return try_running_kernel(catalog, kernel);
}

/* perf copies the list once per kernel build, so what it says of modules may be out of date. */
static bool try_cached_lists(struct pd_catalog *catalog, struct pd_image *kernel)
{
	for (unsigned cache = 0; cache < PD_CACHE_COUNT && kernel->load_address; cache++) {
		PD_AUTO_FREE char *path =
			pd_cache_path(catalog, cache, &kernel->object.build_id, "/kallsyms");
		u64 reference_address = 0;

		if (path)
			kernel->paged_list =
				pd_paged_list_open(path, kernel->reference->text,
						   &reference_address, catalog->capture->error);
		if (kernel->paged_list) {
			kernel->bias = reference_address - kernel->load_address;
			pd_image_report(kernel, PD_SYMBOLS_LOADED, path, catalog->capture);
			return true;
		}
	}
	return false;
}

static bool try_vmlinux(struct pd_catalog *catalog, struct pd_image *kernel)
{
	const char *given = catalog->options.vmlinux;

	pd_search_elf_files(catalog, kernel);
	if (given && !kernel->symtab.entries.count)
		pd_capture_warn(catalog->capture, "--vmlinux %s was not used: %s", given,
				kernel->object.source ? pd_symbol_status_text(kernel->object.status)
						      : "it is not an ELF file");
	return kernel->symtab.entries.count;
}

/* The running kernel comes late, because it takes tens of milliseconds to list its symbols. */
void pd_search_kernel(struct pd_catalog *catalog, struct pd_image *image)
{
	const struct pd_symbol_options *options = &catalog->options;
	bool prefers_vmlinux =
		pd_wants_debug_info(catalog) || (options->vmlinux && !options->kallsyms);

	if (prefers_vmlinux &&
	    (try_vmlinux(catalog, image) || (options->vmlinux && !options->kallsyms)))
		return;
	if ((!options->kallsyms && try_cached_lists(catalog, image)) ||
	    try_module_list(catalog, image))
		return;
	if (!prefers_vmlinux)
		try_vmlinux(catalog, image);
}

/* A module may have been rebuilt and loaded again at the same address. */
static bool is_running_build(struct pd_catalog *catalog, const struct pd_object *module)
{
	if (!module->build_id.size)
		return pd_is_recording_host(catalog->capture);
	PD_AUTO_FREE char *notes =
		pd_format(catalog->capture->error, "/sys/module/%.*s/notes/.note.gnu.build-id",
			  (int)module->name->length - 2, module->name->text + 1);

	if (!notes)
		return false;
	struct pd_build_id running = pd_build_id_of_notes(notes, catalog->capture->error);

	return pd_build_ids_match(&running, &module->build_id);
}

/* Modules move from boot to boot, by whole pages, so the list must show it where it was. */
static bool was_loaded_as_listed(const struct pd_image *image, const struct pd_symtab *listed)
{
	pd_for_each(entry, &listed->entries)
		if (entry->binding != PD_BINDING_WEAK)
			return entry->start - image->load_address < SMALLEST_PAGE;
	return false;
}

static void seek_module_list(struct pd_catalog *catalog)
{
	pd_catalog_load(catalog, &catalog->kernel->object);
	/* If the kernel did without it, a stand-in takes the kernel's part of the list. */
	struct pd_image stand_in = { .object = catalog->kernel->object,
				     .reference = catalog->kernel->reference,
				     .load_address = catalog->kernel->load_address };

	try_module_list(catalog, &stand_in);
	pd_symtab_free(&stand_in.symtab);
}

static bool take_listed_symbols(struct pd_catalog *catalog, struct pd_image *image)
{
	if (catalog->kernel)
		seek_module_list(catalog);
	struct pd_symtab *listed = pd_hash_get(&catalog->module_symbols, image->object.name->id, 0);

	if (!catalog->module_list || !listed)
		return false;
	pd_symtab_seal(listed);
	if (!was_loaded_as_listed(image, listed) ||
	    (catalog->module_list_is_live && !is_running_build(catalog, &image->object)))
		return false;
	image->symtab = *listed;
	*listed = (struct pd_symtab){ 0 };
	image->bias = image->load_address;
	pd_image_report(image, PD_SYMBOLS_LOADED, catalog->module_list->text, catalog->capture);
	return true;
}

/* A list is better than the module's file, of which only .text can be placed. */
void pd_search_module(struct pd_catalog *catalog, struct pd_image *image)
{
	bool prefers_file = pd_wants_debug_info(catalog);

	if (prefers_file)
		pd_search_elf_files(catalog, image);
	if (!image->symtab.entries.count && !take_listed_symbols(catalog, image) && !prefers_file)
		pd_search_elf_files(catalog, image);
}
