#include "readers/symbols/search.h"

#include "format/base/files.h"
#include "readers/symbols/host.h"
#include "readers/symbols/symbol_lists.h"

static bool try_jit_map(struct pd_dsos *dsos, struct pd_dso_data *dso_data, const char *path)
{
	struct pd_job *job = dsos->capture->job;
	int fd = path ? pd_open_regular(path, job) : -1;

	if (fd < 0 || !pd_read_jit_map(fd, &dso_data->symtab, job))
		return false;
	pd_dso_report(dso_data,
		      dso_data->symtab.entries.count ? PD_SYMBOLS_LOADED : PD_SYMBOLS_STRIPPED,
		      path, dsos->capture);
	return true;
}

static void search_jit_map(struct pd_dsos *dsos, struct pd_dso_data *dso_data)
{
	PD_AUTO_FREE char *in_symfs = pd_symfs_path(dsos, dso_data->dso.path->text, false);

	if (!try_jit_map(dsos, dso_data, in_symfs) && pd_is_recording_host(dsos->capture))
		try_jit_map(dsos, dso_data, dso_data->dso.path->text);
}

/* Its record is all there is to know. */
static void name_kernel_code(struct pd_dsos *dsos, struct pd_dso_data *dso_data)
{
	struct pd_symtab_entry whole = { .size = (u32)dso_data->code_length };

	if (pd_symtab_add(&dso_data->symtab, whole, pd_name_span(dso_data->dso.name), "",
			  dsos->capture->job))
		pd_dso_report(dso_data, PD_SYMBOLS_LOADED, NULL, dsos->capture);
}

void pd_search_symbols(struct pd_dsos *dsos, struct pd_dso_data *dso_data)
{
	bool in_host_kernel = dso_data->dso.cpumode == PD_CPUMODE_KERNEL;

	if (dso_data->dso.kind == PD_DSO_JIT)
		search_jit_map(dsos, dso_data);
	else if (dso_data->dso.kind == PD_DSO_KERNEL_CODE)
		name_kernel_code(dsos, dso_data);
	else if (dso_data->dso.kind == PD_DSO_KERNEL && in_host_kernel)
		pd_search_kernel(dsos, dso_data);
	else if (dso_data->dso.kind == PD_DSO_MODULE && in_host_kernel)
		pd_search_module(dsos, dso_data);
	else
		pd_search_elf_files(dsos, dso_data);
}
