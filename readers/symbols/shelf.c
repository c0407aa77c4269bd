#include "readers/symbols/shelf.h"

#include "format/base/index.h"

/* Copying takes a small part of the time that reading and sorting do. */
static void copy_symtab(struct pd_symtab *copy, const struct pd_symtab *symtab, struct pd_job *job)
{
	pd_symtab_free(copy);
	if (!symtab->entries.count || !pd_reserve(&copy->entries, symtab->entries.count, job) ||
	    !pd_buffer_append(&copy->text, pd_buffer_span(&symtab->text), job))
		return;
	copy->entries.count = symtab->entries.count;
	memcpy(copy->entries.items, symtab->entries.items,
	       copy->entries.count * sizeof(*copy->entries.items));
}

void pd_shelve(struct pd_shelf *shelf, const struct pd_name *first, const struct pd_name *second,
	       const struct pd_shelved *item, struct pd_job *job)
{
	struct pd_shelved *kept = shelf && first && second
					  ? pd_find_or_alloc(&shelf->items, first->id, second->id,
							     &shelf->storage, sizeof(*kept), job)
					  : NULL;

	if (!kept)
		return;
	pd_symtab_free(&kept->symtab);
	*kept = *item;
	kept->symtab = (struct pd_symtab){ 0 };
	copy_symtab(&kept->symtab, &item->symtab, job);
}

const struct pd_shelved *pd_unshelve(const struct pd_shelf *shelf, const struct pd_name *first,
				     const struct pd_name *second, struct pd_symtab *symtab,
				     struct pd_job *job)
{
	const struct pd_shelved *kept =
		shelf && first && second ? pd_hash_get(&shelf->items, first->id, second->id) : NULL;

	if (kept)
		copy_symtab(symtab, &kept->symtab, job);
	return kept;
}

void pd_shelf_free(struct pd_shelf *shelf)
{
	for (struct pd_hash_entry *entry = NULL; (entry = pd_hash_next(&shelf->items, entry));)
		pd_symtab_free(&((struct pd_shelved *)entry->pointer)->symtab);
	pd_hash_free(&shelf->items);
	pd_arena_free(&shelf->storage);
}
