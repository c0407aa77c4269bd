/* Naming addresses: from what the capture stores, and else from files, each loaded on first use. */
#include "readers/symbols/advice.h"
#include "readers/symbols/jit/jit.h"
#include "readers/symbols/paged_list.h"
#include "readers/symbols/search.h"

/* Containers, or a rebuild while recording, give one path several build ids. */
static bool has_several_builds(struct pd_dsos *dsos, const struct pd_name *path)
{
	struct pd_capture *capture = dsos->capture;

	while (dsos->build_ids_seen < capture->header.build_ids.count) {
		const struct pd_recorded_build_id *entry =
			&capture->header.build_ids.items[dsos->build_ids_seen++];
		struct pd_hash_entry *builds =
			entry->cpumode == PD_CPUMODE_USER
				? pd_hash_add(&dsos->builds_by_path, entry->path->id, 0,
					      capture->job)
				: NULL;

		if (builds)
			builds->number++;
	}
	const struct pd_hash_entry *builds = pd_hash_find(&dsos->builds_by_path, path->id, 0);

	return builds && builds->number > 1;
}

static void adopt_recorded_build_id(struct pd_dsos *dsos, struct pd_dso *dso)
{
	const struct pd_recorded_build_id *recorded = pd_header_build_id(
		&dsos->capture->header, dso->path, dso->cpumode == PD_CPUMODE_GUEST_KERNEL);

	if (!recorded || dso->build_id.size)
		return;
	pd_dso_data_of(dso)->is_ambiguous = has_several_builds(dsos, dso->path);
	if (!pd_dso_data_of(dso)->is_ambiguous)
		dso->build_id = recorded->id;
}

static void adopt_stored(struct pd_dsos *dsos, struct pd_dso_data *dso_data)
{
	struct pd_stored *stored = pd_store_find(&dsos->store, dso_data, dsos->capture);

	if (!stored)
		return;
	dso_data->stored = stored;
	dso_data->file_build_id = stored->build_id;
	dso_data->dso.has_only_exports = stored->has_only_exports;
	if (dso_data->is_in_apk && stored->name)
		dso_data->dso.name = stored->name;
	dso_data->has_overlap = stored->has_overlap;
	if (stored->has_overlap)
		pd_warn_of_overlap(dsos, dso_data);
	dso_data->locations = stored->locations;
	dso_data->instruction_sizes = stored->instruction_sizes;
	stored->locations = stored->instruction_sizes = (struct pd_hash){ 0 };
	pd_dso_report(dso_data, stored->is_stripped ? PD_SYMBOLS_STRIPPED : PD_SYMBOLS_LOADED,
		      PD_EMBEDDED_SOURCE, dsos->capture);
}

bool pd_dsos_prepare(struct pd_dsos *dsos, struct pd_dso *dso)
{
	struct pd_dso_data *dso_data = pd_dso_data_of(dso);
	bool is_disabled = dsos->options.no_symbols;

	if (dso->kind == PD_DSO_MEMORY)
		return false;
	if (dso->status == PD_SYMBOLS_UNNEEDED) {
		dso->status = is_disabled ? PD_SYMBOLS_DISABLED : PD_SYMBOLS_NOT_FOUND;
		adopt_recorded_build_id(dsos, dso);
		if (!is_disabled)
			adopt_stored(dsos, dso_data);
	}
	return !is_disabled;
}

void pd_dsos_load(struct pd_dsos *dsos, struct pd_dso *dso)
{
	struct pd_dso_data *dso_data = pd_dso_data_of(dso);

	if (dso_data->searched || !pd_dsos_prepare(dsos, dso))
		return;
	dso_data->searched = true;
	if (!dsos->options.only_stored || dso->kind == PD_DSO_KERNEL_CODE)
		pd_search_symbols(dsos, dso_data);
}

static bool name_from(struct pd_dsos *dsos, struct pd_symtab *symtab, u64 address,
		      struct pd_frame *frame)
{
	const struct pd_symbol *symbol =
		pd_symtab_find(symtab, address, pd_name_style_of(dsos), dsos->capture);

	if (!symbol || address - symbol->start > frame->offset)
		return false;
	frame->symbol = symbol;
	frame->symbol_offset = (u32)(address - symbol->start);
	return true;
}

void pd_dsos_name_frame(struct pd_dsos *dsos, struct pd_frame *frame)
{
	struct pd_dso_data *dso_data = pd_dso_data_of(frame->dso);
	u64 address;

	if (!pd_dsos_prepare(dsos, frame->dso))
		return;
	if (dso_data->stored &&
	    pd_stored_address(dso_data->stored, dso_data, frame->offset, &address) &&
	    name_from(dsos, &dso_data->stored->symtab, address, frame))
		return;
	pd_dsos_load(dsos, frame->dso);
	if (pd_dso_address(dso_data, frame->offset, &address))
		name_from(dsos,
			  dso_data->paged_list ? pd_paged_list_table(dso_data->paged_list, address)
					       : &dso_data->symtab,
			  address, frame);
}

void pd_dsos_finish(struct pd_dsos *dsos)
{
	pd_for_each(dso, &dsos->capture->dsos)
		adopt_recorded_build_id(dsos, *dso);
	if (!dsos->options.only_stored)
		pd_warn_of_unnamed_samples(dsos);
}
