#include "readers/symbols/search.h"

#include "readers/symbols/jit/jit.h"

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

	if (dso_data->jitdump)
		pd_search_jitdump(dsos, dso_data);
	else if (dso_data->dso.kind == PD_DSO_JIT)
		pd_search_perf_map(dsos, dso_data);
	else if (dso_data->dso.kind == PD_DSO_KERNEL_CODE)
		name_kernel_code(dsos, dso_data);
	else if (dso_data->dso.kind == PD_DSO_KERNEL && in_host_kernel)
		pd_search_kernel(dsos, dso_data);
	else if (dso_data->dso.kind == PD_DSO_MODULE && in_host_kernel)
		pd_search_module(dsos, dso_data);
	else
		pd_search_elf_files(dsos, dso_data);
	if (dso_data->dso.kind == PD_DSO_JIT && dsos->is_recording)
		pd_capture_warn(dsos->capture,
				"a stream cannot wait for the names of JIT code, so some may be "
				"missing; record to a file");
}
