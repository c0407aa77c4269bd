#include "analyze/symbols/search.h"

#include "analyze/symbols/host.h"
#include "analyze/symbols/symbol_lists.h"
#include "format/base/files.h"

#include <errno.h>

/* perf's own, and the two places under --symfs where a 'perf archive' may have been unpacked. */
char *pd_cache_path(const struct pd_catalog *catalog, unsigned cache, const struct pd_build_id *id,
		    const char *file)
{
	const char *given = catalog->options.buildid_dir, *symfs = catalog->options.symfs;
	const char *const roots[PD_CACHE_COUNT][2] = {
		{ given ? given : getenv("HOME"), given ? "" : "/.debug" },
		{ symfs, "/.debug" },
		{ symfs, "" },
	};
	char digits[PD_BUILD_ID_TEXT_SIZE];

	if (!id->size || !roots[cache][0])
		return NULL;
	pd_build_id_text(id, digits);
	return pd_format(catalog->capture->error, "%s%s/.build-id/%.2s/%s%s", roots[cache][0],
			 roots[cache][1], digits, digits + 2, file);
}

static bool stays_inside(const char *path, const char *folder, struct pd_error *error)
{
	errno = 0;
	PD_AUTO_FREE char *real_path = realpath(path, NULL);
	PD_AUTO_FREE char *real_folder = real_path ? realpath(folder, NULL) : NULL;

	if (!real_path || !real_folder)
		return errno == ENOMEM && pd_no_memory(error);
	return !strcmp(real_folder, "/") ||
	       (pd_starts_with(real_path, real_folder) && real_path[strlen(real_folder)] == '/');
}

char *pd_symfs_path(const struct pd_catalog *catalog, const char *path, bool may_follow_links)
{
	const char *symfs = catalog->options.symfs;

	if (!symfs || *path != '/')
		return NULL;
	int length = (int)strlen(symfs) - pd_ends_with(symfs, "/");
	char *joined = pd_format(catalog->capture->error, "%.*s%s", length, symfs, path);

	if (!joined || (may_follow_links && !strstr(path, "/..")) ||
	    stays_inside(joined, symfs, catalog->capture->error))
		return joined;
	free(joined);
	return NULL;
}

static bool try_jit_map(struct pd_catalog *catalog, struct pd_image *image, const char *path)
{
	struct pd_error *error = catalog->capture->error;
	int fd = path ? pd_open_regular(path, error) : -1;

	if (fd < 0 || !pd_read_jit_map(fd, &image->symtab, error))
		return false;
	pd_image_report(image,
			image->symtab.entries.count ? PD_SYMBOLS_LOADED : PD_SYMBOLS_STRIPPED, path,
			catalog->capture);
	return true;
}

static void search_jit_map(struct pd_catalog *catalog, struct pd_image *image)
{
	PD_AUTO_FREE char *in_symfs = pd_symfs_path(catalog, image->object.path->text, false);

	if (!try_jit_map(catalog, image, in_symfs) && pd_is_recording_host(catalog->capture))
		try_jit_map(catalog, image, image->object.path->text);
}

/* Its record is all there is to know. */
static void name_kernel_code(struct pd_catalog *catalog, struct pd_image *image)
{
	struct pd_symtab_entry whole = { .size = (u32)image->code_length };

	if (pd_symtab_add(&image->symtab, whole, pd_name_span(image->object.name), "",
			  catalog->capture->error))
		pd_image_report(image, PD_SYMBOLS_LOADED, NULL, catalog->capture);
}

void pd_search_symbols(struct pd_catalog *catalog, struct pd_image *image)
{
	bool in_host_kernel = image->object.cpumode == PD_CPUMODE_KERNEL;

	if (image->object.kind == PD_OBJECT_JIT)
		search_jit_map(catalog, image);
	else if (image->object.kind == PD_OBJECT_KERNEL_CODE)
		name_kernel_code(catalog, image);
	else if (image->object.kind == PD_OBJECT_KERNEL && in_host_kernel)
		pd_search_kernel(catalog, image);
	else if (image->object.kind == PD_OBJECT_MODULE && in_host_kernel)
		pd_search_module(catalog, image);
	else
		pd_search_elf_files(catalog, image);
}
