#include "readers/lines/dwz_dwo.h"

#include "readers/lines/units.h"
#include "readers/symbols/paths.h"

#include <dwarf.h>
#include <elfutils/libdwelf.h>
#include <libgen.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#define FIRST_WITH_DWP "0.191"

static bool try_shared(struct pd_dwarf_file *shared, const char *path, const struct pd_build_id *id,
		       const struct pd_dsos *dsos)
{
	PD_AUTO_FREE char *in_symfs = path ? pd_symfs_path(dsos, path, true) : NULL;

	return pd_dwarf_open_shared(shared, in_symfs, id, dsos->capture->job) ||
	       pd_dwarf_open_shared(shared, path, id, dsos->capture->job);
}

static char *path_by_build_id(const struct pd_build_id *id, struct pd_job *job)
{
	char text[PD_BUILD_ID_TEXT_SIZE] = "";

	pd_build_id_text(id, text);
	return pd_format(job, "/usr/lib/debug/.build-id/%.2s/%s.debug", text, text + 2);
}

static char *path_beside(const char *neighbour, const char *name, struct pd_job *job)
{
	char real[PATH_MAX];

	return realpath(neighbour, real) && *name != '/'
		       ? pd_format(job, "%s/%s", dirname(real), name)
		       : pd_format(job, "%s", name);
}

/* Left to itself, libdw would take any file of that name, whatever its build. */
static bool attach_shared(struct pd_dwarf_file *file, const struct pd_dsos *dsos)
{
	struct pd_job *job = dsos->capture->job;
	const char *name;
	const void *id_bytes;
	ssize_t id_size = dwelf_dwarf_gnu_debugaltlink(file->dwarf, &name, &id_bytes);

	if (id_size <= 0)
		return !id_size;
	struct pd_build_id id = pd_build_id_of((struct pd_span){ id_bytes, (size_t)id_size });
	PD_AUTO_FREE char *by_name = path_beside(file->path, name, job);
	PD_AUTO_FREE char *by_id = path_by_build_id(&id, job);

	file->shared = pd_new(struct pd_dwarf_file, job);
	if (!file->shared ||
	    (!try_shared(file->shared, by_name, &id, dsos) &&
	     !try_shared(file->shared, by_id, &id, dsos)) ||
	    !pd_dwarf_walk_units(file->shared, NULL, NULL, job)) {
		pd_capture_warn(dsos->capture,
				"some debug information is unusable without its shared part, %s",
				name);
		return false;
	}
	dwarf_setalt(file->dwarf, file->shared->dwarf);
	return true;
}

bool pd_dwarf_open_info(struct pd_dwarf_file *file, const struct pd_name *path,
			const struct pd_dsos *dsos)
{
	if (!pd_dwarf_open_units(file, path, dsos->capture->job))
		return false;
	if (!attach_shared(file, dsos))
		pd_dwarf_close(file);
	return file->dwarf;
}

/* Notes what lies there as read. False if that is a special file, or after a failure. */
static bool offer_file(const char *neighbour, const char *name, struct pd_job *job)
{
	PD_AUTO_FREE char *path = name ? path_beside(neighbour, name, job) : NULL;
	struct stat status;

	if (!path)
		return false;
	pd_note_read_file(path, job);
	return stat(path, &status) || S_ISREG(status.st_mode);
}

/* Where libdw looks for the .dwo files packed into one. */
static const struct pd_name *package_of(const struct pd_dwarf_file *file, struct pd_job *job)
{
	char real[PATH_MAX];

	return pd_intern_format(job, "%s.dwp", realpath(file->path, real) ? real : file->path);
}

/* libdw opens whatever lies where a .dwo file may be, and would wait for ever on a FIFO. */
static bool may_seek_split_unit(const struct pd_dwarf_file *file, Dwarf_Die *unit,
				const char *package, struct pd_job *job)
{
	const char *name = pd_dwarf_text(file, unit,
					 dwarf_hasattr(unit, DW_AT_dwo_name) ? DW_AT_dwo_name
									     : DW_AT_GNU_dwo_name);
	const char *folder = pd_dwarf_text(file, unit, DW_AT_comp_dir);

	if (!name || !offer_file(file->path, name, job) || !offer_file(file->path, package, job))
		return false;
	PD_AUTO_FREE char *as_built = pd_format(job, "%s/%s", folder ? folder : ".", name);

	return offer_file(file->path, as_built, job);
}

static void warn_of_missing_unit(const struct pd_dwarf_file *file, const char *package,
				 struct pd_capture *capture)
{
	const char *version = dwfl_version(NULL);

	if (!access(package, F_OK) && strverscmp(version, FIRST_WITH_DWP) < 0)
		pd_capture_warn(
			capture,
			"inlined functions are missing: reading %s takes elfutils " FIRST_WITH_DWP
			", and this is %s; keep the .dwo files instead",
			package, version);
	else
		pd_capture_warn(capture,
				"inlined functions are missing: %s has split debug information; "
				"put its .dwo files or its .dwp file beside it",
				file->path);
}

Dwarf_Die pd_dwarf_whole_unit(const struct pd_dwarf_file *file, Dwarf_Die *unit,
			      struct pd_capture *capture)
{
	Dwarf_Die split = { 0 };
	u8 type = 0;

	dwarf_cu_info(unit->cu, NULL, &type, NULL, NULL, NULL, NULL, NULL);
	if (type != DW_UT_skeleton)
		return *unit;
	/* libdw may jump out of here, so the path is one that needs no freeing. */
	const struct pd_name *package = package_of(file, capture->job);

	if (package && may_seek_split_unit(file, unit, package->text, capture->job))
		dwarf_cu_info(unit->cu, NULL, NULL, NULL, &split, NULL, NULL, NULL);
	if (package && !split.addr)
		warn_of_missing_unit(file, package->text, capture);
	return split.addr ? split : *unit;
}
