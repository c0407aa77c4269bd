#ifdef PD_HAVE_XLSXWRITER
#include "writers/xlsx/library.h"

#include <dlfcn.h>

static bool refuse(struct pd_job *job)
{
	if (!pd_memory_remains(job))
		return false;
	return pd_fail(job, PD_SYSTEM_FAILURE,
		       "xlsx needs the package libxlsxwriter" LXW_SOVERSION ": %s", dlerror());
}

bool pd_xlsx_load(struct pd_xlsx_library *library, struct pd_job *job)
{
	library->handle = dlopen("libxlsxwriter.so." LXW_SOVERSION, RTLD_NOW);
#define FIND(name) &&(library->name = dlsym(library->handle, #name))
	return (library->handle PD_XLSX_FUNCTIONS(FIND)) || refuse(job);
}

void pd_xlsx_unload(struct pd_xlsx_library *library)
{
	if (library->handle)
		dlclose(library->handle);
}
#endif
