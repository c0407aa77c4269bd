#include "analyze/lines/dwarf_file.h"

#include "analyze/symbols/search.h"
#include "format/base/elf_file.h"

#include <elfutils/libdwelf.h>
#include <errno.h>
#include <libgen.h>

enum part {
	EH_FRAME,
	DEBUG_FRAME,
	DEBUG_INFO,
	DEBUG_STRINGS,
};

void pd_dwarf_close(struct pd_dwarf_file *file)
{
	if (file->dwarf)
		dwarf_end(file->dwarf);
	else
		dwarf_cfi_end(file->cfi);
	elf_end(file->elf);
	if (file->shared)
		pd_dwarf_close(file->shared);
	free(file->shared);
	*file = (struct pd_dwarf_file){ 0 };
}

/* Asked first, because opening DWARF decompresses all of its sections. */
static bool has_part(const struct pd_elf_file *file, enum part part)
{
	static const char *const sections[][2] = {
		[DEBUG_FRAME] = { ".debug_frame", ".zdebug_frame" },
		[DEBUG_INFO] = { ".debug_info", ".zdebug_info" },
	};
	GElf_Shdr header;

	/* The addresses in a kernel module's DWARF mean nothing until it is relocated. */
	if (file->header.e_type == ET_REL && part != DEBUG_STRINGS)
		return false;
	return part == EH_FRAME || part == DEBUG_STRINGS ||
	       pd_elf_section(file, sections[part][0], &header) ||
	       pd_elf_section(file, sections[part][1], &header);
}

static bool map_part(struct pd_dwarf_file *file, const struct pd_elf_file *opened, enum part part,
		     struct pd_error *error)
{
	errno = 0;
	file->elf = elf_begin(opened->fd, ELF_C_READ_MMAP, NULL);
	if (part == EH_FRAME)
		file->cfi = dwarf_getcfi_elf(file->elf);
	else if (file->elf)
		file->dwarf = dwarf_begin_elf(file->elf, DWARF_C_READ, NULL);
	if (part == DEBUG_FRAME)
		file->cfi = dwarf_getcfi(file->dwarf);
	bool is_usable = file->cfi || (file->dwarf && part != DEBUG_FRAME);

	if (!is_usable && errno == ENOMEM)
		pd_no_memory(error);
	if (is_usable)
		elf_cntl(file->elf, ELF_C_FDDONE);
	else
		pd_dwarf_close(file);
	return is_usable;
}

/* @id is the build id that the file must have, or NULL if it is already known to be right. */
static bool open_part(struct pd_dwarf_file *file, const char *path, const struct pd_build_id *id,
		      enum part part, struct pd_error *error)
{
	PD_SCOPED(pd_elf_close) struct pd_elf_file opened = { 0 };

	return path && pd_elf_open(&opened, path, error) &&
	       (!id || pd_build_ids_match(id, &opened.build_id)) && has_part(&opened, part) &&
	       map_part(file, &opened, part, error);
}

bool pd_dwarf_open_eh_frame(struct pd_dwarf_file *file, const struct pd_name *path,
			    struct pd_error *error)
{
	return path && open_part(file, path->text, NULL, EH_FRAME, error);
}

bool pd_dwarf_open_debug_frame(struct pd_dwarf_file *file, const struct pd_name *path,
			       struct pd_error *error)
{
	return path && open_part(file, path->text, NULL, DEBUG_FRAME, error);
}

static bool try_shared(struct pd_dwarf_file *shared, const char *path, const struct pd_build_id *id,
		       const struct pd_catalog *catalog)
{
	PD_AUTO_FREE char *in_symfs = path ? pd_symfs_path(catalog, path, true) : NULL;

	return open_part(shared, in_symfs, id, DEBUG_STRINGS, catalog->capture->error) ||
	       open_part(shared, path, id, DEBUG_STRINGS, catalog->capture->error);
}

static char *path_by_build_id(const struct pd_build_id *id, struct pd_error *error)
{
	PD_SCOPED(pd_buffer_free) struct pd_buffer digits = { 0 };

	if (!pd_append_value(&digits, pd_build_id_value(id), '.', error))
		return NULL;
	const char *text = pd_buffer_text(&digits);

	return pd_format(error, "/usr/lib/debug/.build-id/%.2s/%s.debug", text, text + 2);
}

static char *path_beside(const char *neighbour, const char *name, struct pd_error *error)
{
	PD_AUTO_FREE char *real = realpath(neighbour, NULL);

	return real && *name != '/' ? pd_format(error, "%s/%s", dirname(real), name)
				    : pd_format(error, "%s", name);
}

/* Left to itself, libdw would take any file of that name, whatever its build. */
static bool attach_shared(struct pd_dwarf_file *file, const char *path,
			  const struct pd_catalog *catalog)
{
	struct pd_error *error = catalog->capture->error;
	const char *name;
	const void *id_bytes;
	ssize_t id_size = dwelf_dwarf_gnu_debugaltlink(file->dwarf, &name, &id_bytes);

	if (id_size <= 0)
		return !id_size;
	struct pd_build_id id = pd_build_id_of((struct pd_span){ id_bytes, (size_t)id_size });
	PD_AUTO_FREE char *by_name = path_beside(path, name, error);
	PD_AUTO_FREE char *by_id = path_by_build_id(&id, error);

	file->shared = pd_new(struct pd_dwarf_file, error);
	if (!file->shared || (!try_shared(file->shared, by_name, &id, catalog) &&
			      !try_shared(file->shared, by_id, &id, catalog))) {
		pd_capture_warn(catalog->capture,
				"some debug information is unusable without its shared part, %s",
				name);
		return false;
	}
	dwarf_setalt(file->dwarf, file->shared->dwarf);
	return true;
}

bool pd_dwarf_open_info(struct pd_dwarf_file *file, const struct pd_name *path,
			const struct pd_catalog *catalog)
{
	if (!path || !open_part(file, path->text, NULL, DEBUG_INFO, catalog->capture->error))
		return false;
	if (!attach_shared(file, path->text, catalog))
		pd_dwarf_close(file);
	return file->dwarf;
}
