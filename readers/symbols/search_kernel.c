/* The kernel's and its modules' symbols, from a kallsyms list where a right one can be had. */
#include "format/base/elf_file.h"
#include "format/base/files.h"
#include "format/base/index.h"
#include "readers/symbols/host.h"
#include "readers/symbols/paged_list.h"
#include "readers/symbols/search.h"
#include "readers/symbols/symbol_lists.h"

#include <fcntl.h>

#define LIVE_KALLSYMS "/proc/kallsyms"
#define SMALLEST_PAGE 4096
#define LARGEST_KERNEL (256 << 20)

/* Which list it is decides what it must prove. */
enum list_location {
	GIVEN,	    /* nothing */
	RECORDED,   /* nothing either: simpleperf put it in the capture */
	COPIED,	    /* nor this: 'perf record --kcore' put it beside the capture */
	SAME_BUILD, /* where its reference symbol is, for the shift */
	SAME_HOST,  /* that there is no shift */
};

static struct pd_symtab *module_table(void *context, struct pd_span name)
{
	struct pd_dsos *dsos = context;
	struct pd_capture *capture = dsos->capture;
	const struct pd_name *module = pd_intern(capture->job, name);
	struct pd_symtab *table = module ? pd_hash_get(&dsos->module_symbols, module->id, 0) : NULL;

	if (table || !module)
		return table;
	table = pd_find_or_alloc(&dsos->module_symbols, module->id, 0, &capture->arena,
				 sizeof(*table), capture->job);
	return table && pd_push(&dsos->listed_modules, module, capture->job) ? table : NULL;
}

static enum pd_symbol_status judge_list(const struct pd_dso_data *kernel,
					const struct pd_kallsyms *list, enum list_location location)
{
	if (!list->kernel->entries.count)
		return PD_SYMBOLS_STRIPPED;
	if (location >= SAME_BUILD && (!kernel->load_address || !list->reference_address))
		return PD_SYMBOLS_UNVERIFIED;
	return location == SAME_HOST && list->reference_address != kernel->load_address
		       ? PD_SYMBOLS_UNVERIFIED
		       : PD_SYMBOLS_LOADED;
}

/* Old perfs stretch the kernel's map to the first module, or to the top. */
static bool has_true_length(const struct pd_dsos *dsos, const struct pd_dso_data *kernel)
{
	pd_for_each(dso, &dsos->capture->dsos)
		if ((*dso)->kind == PD_DSO_MODULE &&
		    pd_dso_data_of(*dso)->load_address ==
			    kernel->load_address + kernel->code_length)
			return false;
	return kernel->code_length && kernel->code_length < LARGEST_KERNEL;
}

/* A kernel moves from boot to boot by whole pages, and perf maps it up to _etext or _edata. */
static bool is_of_another_kernel(const struct pd_dsos *dsos, const struct pd_dso_data *kernel,
				 const struct pd_kallsyms *list)
{
	/* A list that lacks the reference symbol is not shifted, so it must fit as it is. */
	u64 end = kernel->load_address + kernel->bias + kernel->code_length;

	if (!kernel->load_address)
		return false;
	return kernel->bias % SMALLEST_PAGE || (list->text_end && has_true_length(dsos, kernel) &&
						end != list->text_end && end != list->data_end);
}

static int open_list(struct pd_dsos *dsos, const char *path, enum list_location location)
{
	struct pd_job *job = dsos->capture->job;

	if (location == RECORDED)
		return pd_open_memory(pd_buffer_span(&dsos->recorded_kallsyms), job);
	if (location != GIVEN)
		return pd_open_regular(path, job);
	int fd = open(path, O_RDONLY | O_CLOEXEC);

	if (fd < 0)
		pd_set_failure_errno(job, "cannot open %s", path);
	return fd;
}

static void shelve_list(struct pd_dsos *dsos, struct pd_shelved *place, const struct pd_name *path,
			const struct pd_kallsyms *list)
{
	struct pd_job *job = dsos->capture->job;

	if (!pd_shelve(place, list->kernel, job))
		return;
	place->reference_address = list->reference_address;
	place->text_end = list->text_end;
	place->data_end = list->data_end;
	pd_for_each(module, &dsos->listed_modules) {
		PD_HELD struct pd_shelved *its =
			pd_shelf_hold(dsos->options.shelf, path, *module, job);

		pd_shelve(its, pd_hash_get(&dsos->module_symbols, (*module)->id, 0), job);
	}
}

/* False if there is no such list. One that is damaged leaves the kernel's table empty. */
static bool read_list(struct pd_dsos *dsos, struct pd_kallsyms *list,
		      const struct pd_name *reference, enum list_location location)
{
	struct pd_job *job = dsos->capture->job;
	const struct pd_name *path =
		location == RECORDED || location == COPIED ? NULL : pd_intern_text(job, list->path);
	/* No module has such a name, so their places can be held inside this one. */
	const struct pd_name *part = pd_intern_format(job, "kernel from %s", reference->text);
	PD_HELD struct pd_shelved *place = pd_shelf_hold(dsos->options.shelf, path, part, job);

	if (pd_unshelve(place, list->kernel, job)) {
		list->reference_address = place->reference_address;
		list->text_end = place->text_end;
		list->data_end = place->data_end;
		return true;
	}
	int fd = open_list(dsos, list->path, location);

	if (fd >= 0 && pd_read_kallsyms(fd, list, job))
		shelve_list(dsos, place, path, list);
	else
		pd_symtab_free(list->kernel);
	return fd >= 0;
}

/* Loads @kernel and the modules' tables from a list. */
static bool try_list(struct pd_dsos *dsos, struct pd_dso_data *kernel, const char *path,
		     enum list_location location)
{
	struct pd_capture *capture = dsos->capture;
	struct pd_kallsyms list = { path,
				    &kernel->symtab,
				    module_table,
				    dsos,
				    kernel->dso.reference->text,
				    .is_strict = location == GIVEN };

	if (!read_list(dsos, &list, kernel->dso.reference, location))
		return false;
	enum pd_symbol_status status = judge_list(kernel, &list, location);

	pd_dso_report(kernel, status, path, capture);
	if (status != PD_SYMBOLS_LOADED) {
		pd_symtab_free(&kernel->symtab);
		return false;
	}
	kernel->bias = kernel->load_address && list.reference_address
			       ? list.reference_address - kernel->load_address
			       : 0;
	if (location == GIVEN && is_of_another_kernel(dsos, kernel, &list))
		pd_capture_warn(capture,
				"--kallsyms %s is from another kernel than the recorded one, whose "
				"code has another place or length, so the kernel's names are "
				"probably wrong; copy /proc/kallsyms from the recording machine",
				path);
	dsos->module_list = pd_intern_text(capture->job, path);
	return true;
}

static bool try_copied_list(struct pd_dsos *dsos, struct pd_dso_data *kernel)
{
	const struct pd_name *folder = dsos->capture->header.kcore_dir;
	PD_AUTO_FREE char *path =
		folder ? pd_format(dsos->capture->job, "%s/kallsyms", folder->text) : NULL;

	return path && try_list(dsos, kernel, path, COPIED);
}

static bool try_running_kernel(struct pd_dsos *dsos, struct pd_dso_data *kernel)
{
	struct pd_dso *dso = &kernel->dso;
	struct pd_build_id running = pd_build_id_of_notes("/sys/kernel/notes", dsos->capture->job);
	bool same_build = pd_build_ids_match(&running, &dso->build_id);

	if (dso->build_id.size ? !same_build : !pd_is_recording_host(dsos))
		return false;
	dsos->module_list_is_live =
		try_list(dsos, kernel, LIVE_KALLSYMS, same_build ? SAME_BUILD : SAME_HOST);
	if (dsos->module_list_is_live && !same_build) {
		dso->build_id = running;
		dso->build_id_from_host = running.size;
	}
	return dsos->module_list_is_live;
}

/* The one list that can speak for the modules too. It may be a pipe, so it is read only once. */
static bool try_module_list(struct pd_dsos *dsos, struct pd_dso_data *kernel)
{
	if (dsos->sought_module_list)
		return false;
	dsos->sought_module_list = true;
	if (dsos->options.kallsyms)
		return try_list(dsos, kernel, dsos->options.kallsyms, GIVEN);
	if (dsos->recorded_kallsyms.count)
		return try_list(dsos, kernel, PD_EMBEDDED_SOURCE, RECORDED);
	return try_copied_list(dsos, kernel) || try_running_kernel(dsos, kernel);
}

/* perf copies the list once per kernel build, so what it says of modules may be out of date. */
static bool try_cached_lists(struct pd_dsos *dsos, struct pd_dso_data *kernel)
{
	for (unsigned cache = 0; cache < PD_CACHE_COUNT && kernel->load_address; cache++) {
		PD_AUTO_FREE char *path =
			pd_cache_path(dsos, cache, &kernel->dso.build_id, "/kallsyms");
		u64 reference_address = 0;

		if (path)
			kernel->paged_list =
				pd_paged_list_open(path, kernel->dso.reference->text,
						   &reference_address, dsos->capture->job);
		if (kernel->paged_list) {
			kernel->bias = reference_address - kernel->load_address;
			pd_dso_report(kernel, PD_SYMBOLS_LOADED, path, dsos->capture);
			return true;
		}
	}
	return false;
}

static bool try_vmlinux(struct pd_dsos *dsos, struct pd_dso_data *kernel)
{
	const char *given = dsos->options.vmlinux;

	pd_search_elf_files(dsos, kernel);
	if (given && !kernel->symtab.entries.count)
		pd_capture_warn(dsos->capture, "--vmlinux %s was not used: %s", given,
				kernel->dso.source ? pd_symbol_status_text(kernel->dso.status)
						   : "it is not an ELF file");
	return kernel->symtab.entries.count;
}

/* The running kernel comes late, because it takes tens of milliseconds to list its symbols. */
void pd_search_kernel(struct pd_dsos *dsos, struct pd_dso_data *dso_data)
{
	const struct pd_symbol_options *options = &dsos->options;
	bool prefers_vmlinux =
		pd_wants_debug_info(dsos) || (options->vmlinux && !options->kallsyms);

	if (prefers_vmlinux &&
	    (try_vmlinux(dsos, dso_data) || (options->vmlinux && !options->kallsyms)))
		return;
	bool has_own_list = options->kallsyms || dsos->capture->header.kcore_dir;

	if ((!has_own_list && try_cached_lists(dsos, dso_data)) || try_module_list(dsos, dso_data))
		return;
	if (!prefers_vmlinux)
		try_vmlinux(dsos, dso_data);
}

/* A module may have been rebuilt and loaded again at the same address. */
static bool is_running_build(struct pd_dsos *dsos, const struct pd_dso *module)
{
	if (!module->build_id.size)
		return pd_is_recording_host(dsos);
	PD_AUTO_FREE char *notes =
		pd_format(dsos->capture->job, "/sys/module/%.*s/notes/.note.gnu.build-id",
			  (int)module->name->length - 2, module->name->text + 1);

	if (!notes)
		return false;
	struct pd_build_id running = pd_build_id_of_notes(notes, dsos->capture->job);

	return pd_build_ids_match(&running, &module->build_id);
}

/* Modules move from boot to boot, by whole pages, so the list must show it where it was. */
static bool was_loaded_as_listed(const struct pd_dso_data *dso_data, const struct pd_symtab *listed)
{
	pd_for_each(entry, &listed->entries)
		if (entry->binding != PD_BINDING_WEAK)
			return entry->start - dso_data->load_address < SMALLEST_PAGE;
	return false;
}

static void seek_module_list(struct pd_dsos *dsos)
{
	pd_dsos_load(dsos, &dsos->kernel->dso);
	/* If the kernel did without it, a stand-in takes the kernel's part of the list. */
	struct pd_dso_data stand_in = { .dso = dsos->kernel->dso,
					.load_address = dsos->kernel->load_address,
					.code_length = dsos->kernel->code_length };

	try_module_list(dsos, &stand_in);
	pd_symtab_free(&stand_in.symtab);
}

static bool take_listed_symbols(struct pd_dsos *dsos, struct pd_dso_data *dso_data)
{
	if (dsos->kernel)
		seek_module_list(dsos);
	struct pd_symtab *listed =
		dsos->module_list ? module_table(dsos, pd_name_span(dso_data->dso.name)) : NULL;

	if (!listed)
		return false;
	if (!listed->entries.count) {
		PD_HELD struct pd_shelved *place =
			pd_shelf_hold(dsos->options.shelf, dsos->module_list, dso_data->dso.name,
				      dsos->capture->job);

		pd_unshelve(place, listed, dsos->capture->job);
	}
	pd_symtab_seal(listed);
	if (!was_loaded_as_listed(dso_data, listed) ||
	    (dsos->module_list_is_live && !is_running_build(dsos, &dso_data->dso)))
		return false;
	dso_data->symtab = *listed;
	*listed = (struct pd_symtab){ 0 };
	dso_data->bias = dso_data->load_address;
	pd_dso_report(dso_data, PD_SYMBOLS_LOADED, dsos->module_list->text, dsos->capture);
	return true;
}

/* A list is better than the module's file, of which only .text can be placed. */
void pd_search_module(struct pd_dsos *dsos, struct pd_dso_data *dso_data)
{
	bool prefers_file = pd_wants_debug_info(dsos);

	if (prefers_file)
		pd_search_elf_files(dsos, dso_data);
	if (!dso_data->symtab.entries.count && !take_listed_symbols(dsos, dso_data) &&
	    !prefers_file)
		pd_search_elf_files(dsos, dso_data);
}
