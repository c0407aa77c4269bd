#include "readers/symbols/stored/stored.h"

#include "readers/symbols/jit/jit.h"

static void read_store(struct pd_store *store, struct pd_capture *capture)
{
	if (store->is_read)
		return;
	pd_read_embedded(store, capture);
	pd_read_simpleperf_files(store, capture);
	store->is_read = true;
}

struct pd_stored *pd_store_find(struct pd_store *store, const struct pd_dso_data *dso_data,
				struct pd_capture *capture)
{
	const struct pd_dso *dso = &dso_data->dso;

	read_store(store, capture);
	struct pd_stored *stored =
		pd_hash_get(&store->by_identity, pd_identity_key(&dso_data->identity),
			    dso_data->inode.generation);

	if (!stored)
		stored = pd_hash_get(&store->by_path, dso->path->id, 0);
	bool in_kernel = dso->cpumode == PD_CPUMODE_KERNEL && dso->kind != PD_DSO_KERNEL_CODE;

	return !stored && in_kernel ? store->kernel : stored;
}

bool pd_store_has_perf_map(struct pd_store *store, s32 pid, struct pd_capture *capture)
{
	read_store(store, capture);
	const struct pd_name *path =
		store->has_perf_maps ? pd_intern_format(capture->job, PD_PERF_MAP_PATH, pid) : NULL;

	return path && pd_hash_find(&store->by_path, path->id, 0);
}

bool pd_stored_address(const struct pd_stored *stored, const struct pd_dso_data *dso_data,
		       u64 offset, u64 *address)
{
	*address = offset + (dso_data->is_absolute ? 0 : stored->bias);
	if (stored->counts_from == PD_FROM_ADDRESS_ZERO && dso_data->dso.kind == PD_DSO_MODULE)
		*address += dso_data->load_address;
	if (stored->counts_from != PD_FROM_CODE_MAPPING || dso_data->is_absolute)
		return true;
	*address -= dso_data->code_offset;
	return offset - dso_data->code_offset < dso_data->code_length;
}

void pd_store_free(struct pd_store *store)
{
	pd_for_each(stored, &store->all) {
		pd_symtab_free(&(*stored)->symtab);
		pd_history_free(&(*stored)->history);
		pd_hash_free(&(*stored)->locations);
		pd_hash_free(&(*stored)->instruction_sizes);
	}
	pd_free(store->all.items);
	pd_hash_free(&store->by_identity);
	pd_hash_free(&store->by_path);
}
