#include "readers/symbols/paths.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

const char *pd_plain_path(const struct pd_dsos *dsos, const struct pd_dso *dso)
{
	struct pd_span path = pd_name_span(dso->path);

	if (!pd_ends_with(dso->path->text, PD_DELETED))
		return dso->path->text;
	path.size -= strlen(PD_DELETED);
	const struct pd_name *plain = pd_intern(dsos->capture->job, path);

	return (plain ? plain : dso->path)->text;
}

/* perf's own, and the two places under --symfs where a 'perf archive' may have been unpacked. */
char *pd_cache_path(const struct pd_dsos *dsos, unsigned cache, const struct pd_build_id *id,
		    const char *file)
{
	const char *given = dsos->options.buildid_dir, *symfs = dsos->options.symfs;
	const char *const roots[PD_CACHE_COUNT][2] = {
		{ given ? given : getenv("HOME"), given ? "" : "/.debug" },
		{ symfs, "/.debug" },
		{ symfs, "" },
	};
	char digits[PD_BUILD_ID_TEXT_SIZE];

	if (!id->size || !roots[cache][0])
		return NULL;
	pd_build_id_text(id, digits);
	return pd_format(dsos->capture->job, "%s%s/.build-id/%.2s/%s%s", roots[cache][0],
			 roots[cache][1], digits, digits + 2, file);
}

static bool stays_inside(const char *path, const char *folder, struct pd_job *job)
{
	char real_path[PATH_MAX], real_folder[PATH_MAX];

	/* Most places are empty, which realpath() would take a system call a folder to find. */
	if (access(path, F_OK) || !realpath(path, real_path) || !realpath(folder, real_folder))
		return errno == ENOMEM && pd_no_memory(job);
	return !strcmp(real_folder, "/") ||
	       (pd_starts_with(real_path, real_folder) && real_path[strlen(real_folder)] == '/');
}

char *pd_symfs_path(const struct pd_dsos *dsos, const char *path, bool may_follow_links)
{
	const char *symfs = dsos->options.symfs;

	if (!symfs || *path != '/')
		return NULL;
	int length = (int)strlen(symfs) - pd_ends_with(symfs, "/");
	char *joined = pd_format(dsos->capture->job, "%.*s%s", length, symfs, path);

	if (!joined || (may_follow_links && !strstr(path, "/..")) ||
	    stays_inside(joined, symfs, dsos->capture->job))
		return joined;
	pd_free(joined);
	return NULL;
}
