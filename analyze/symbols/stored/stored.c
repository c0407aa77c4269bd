#include "analyze/symbols/stored/stored.h"

struct pd_stored *pd_store_add(struct pd_store *store, struct pd_capture *capture)
{
	struct pd_stored *stored = pd_arena_new(&capture->arena, struct pd_stored, capture->error);

	return stored && pd_push(&store->all, stored, capture->error) ? stored : NULL;
}

struct pd_stored *pd_store_find(struct pd_store *store, const struct pd_image *image,
				struct pd_capture *capture)
{
	const struct pd_object *object = &image->object;

	if (!store->is_read) {
		pd_read_embedded(store, capture);
		pd_read_simpleperf_files(store, capture);
		store->is_read = true;
	}
	struct pd_stored *stored = pd_hash_get(
		&store->by_identity, pd_identity_key(&image->identity), image->inode.generation);

	if (!stored)
		stored = pd_hash_get(&store->by_path, object->path->id, 0);
	bool in_kernel =
		object->cpumode == PD_CPUMODE_KERNEL && object->kind != PD_OBJECT_KERNEL_CODE;

	return !stored && in_kernel ? store->kernel : stored;
}

bool pd_stored_address(const struct pd_stored *stored, const struct pd_image *image, u64 offset,
		       u64 *address)
{
	*address = offset + (image->is_absolute ? 0 : stored->bias);
	if (stored->counts_from == PD_FROM_ADDRESS_ZERO && image->object.kind == PD_OBJECT_MODULE)
		*address += image->load_address;
	if (stored->counts_from != PD_FROM_CODE_MAPPING || image->is_absolute)
		return true;
	*address -= image->code_offset;
	return offset - image->code_offset < image->code_length;
}

void pd_store_free(struct pd_store *store)
{
	pd_for_each(stored, &store->all) {
		pd_symtab_free(&(*stored)->symtab);
		pd_hash_free(&(*stored)->origins);
		pd_hash_free(&(*stored)->instruction_sizes);
	}
	free(store->all.items);
	pd_hash_free(&store->by_identity);
	pd_hash_free(&store->by_path);
}
