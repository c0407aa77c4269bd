#include "readers/symbols/debuginfod.h"

#ifndef PD_HAVE_DEBUGINFOD

bool pd_debuginfod_check(struct pd_job *job)
{
	return pd_fail(job, PD_BAD_USAGE,
		       "--debuginfod needs a pdconv built with libdebuginfod-dev");
}

char *pd_debuginfod_fetch(const struct pd_build_id *id, enum pd_debuginfod_file which,
			  struct pd_capture *capture)
{
	return NULL;
}

#else

#include <dlfcn.h>
#include <elfutils/debuginfod.h>
#include <errno.h>
#include <unistd.h>

/* It stays loaded, since the libraries beneath it set up state for the whole process. */
static void *load_library(struct pd_job *job)
{
	void *library = dlopen("libdebuginfod.so.1", RTLD_LAZY | RTLD_NODELETE);

	if (!library)
		pd_fail(job, PD_BAD_USAGE, "--debuginfod needs the package libdebuginfod1: %s",
			dlerror());
	return library;
}

bool pd_debuginfod_check(struct pd_job *job)
{
	const char *servers = getenv(DEBUGINFOD_URLS_ENV_VAR);

	if (!servers || !*servers)
		return pd_fail(
			job, PD_BAD_USAGE,
			"--debuginfod: set DEBUGINFOD_URLS to the servers that may be asked");
	void *library = load_library(job);

	return library && !dlclose(library);
}

/* A descriptor, or minus an errno. */
static int ask_servers(void *library, const struct pd_build_id *id, enum pd_debuginfod_file which,
		       char **path)
{
	typeof(debuginfod_begin) *begin = dlsym(library, "debuginfod_begin");
	typeof(debuginfod_end) *end = dlsym(library, "debuginfod_end");
	typeof(debuginfod_find_debuginfo) *find =
		dlsym(library, which == PD_DEBUGINFOD_CODE ? "debuginfod_find_executable"
							   : "debuginfod_find_debuginfo");
	debuginfod_client *client = begin && end && find ? begin() : NULL;

	if (!client)
		return -ENOSYS;
	int result = find(client, id->bytes, id->size, path);

	end(client);
	return result;
}

char *pd_debuginfod_fetch(const struct pd_build_id *id, enum pd_debuginfod_file which,
			  struct pd_capture *capture)
{
	void *library = load_library(capture->job);
	char *path = NULL;

	if (!library)
		return NULL;
	int fd = ask_servers(library, id, which, &path);

	dlclose(library);
	if (fd >= 0)
		close(fd);
	else if (fd == -ENOMEM)
		pd_no_memory(capture->job);
	else if (fd != -ENOENT)
		pd_capture_warn(capture, "debuginfod failed: %s", strerror(-fd));
	char *copy = fd >= 0 ? pd_format(capture->job, "%s", path) : NULL;

	if (fd >= 0)
		free(path);
	return copy;
}

#endif
