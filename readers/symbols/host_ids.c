#include "readers/symbols/dsos.h"

#include "format/base/elf_file.h"
#include "readers/symbols/host.h"

static void identify_file(struct pd_capture *capture, struct pd_dso_data *dso_data)
{
	struct pd_dso *dso = &dso_data->dso;
	struct pd_elf_file file;

	if (*dso->path->text != '/' || !pd_elf_open(&file, dso->path->text, capture->job))
		return;
	if (pd_is_recorded_file(capture, dso_data, file.fd)) {
		dso->build_id = file.build_id;
		dso->build_id_from_host = file.build_id.size;
	}
	pd_elf_close(&file);
}

void pd_find_host_build_ids(struct pd_dsos *dsos)
{
	struct pd_capture *capture = dsos->capture;

	if (!pd_is_recording_host(dsos))
		return;
	for (size_t i = 0; i < capture->dsos.count; i++) {
		struct pd_dso *dso = capture->dsos.items[i];

		if (dso->build_id.size || pd_header_build_id(&capture->header, dso->path, false))
			continue;
		if (dso->kind == PD_DSO_FILE)
			identify_file(capture, pd_dso_data_of(dso));
		else if (dso->kind == PD_DSO_KERNEL && dso->samples)
			pd_dsos_load(dsos, dso);
	}
}
