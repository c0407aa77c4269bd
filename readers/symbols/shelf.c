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

struct pd_shelved *pd_shelf_hold(struct pd_shelf *shelf, const struct pd_name *first,
				 const struct pd_name *second, struct pd_job *job)
{
	if (!shelf || !first || !second)
		return NULL;
	pthread_mutex_lock(&shelf->lock);
	struct pd_shelved *place = pd_find_or_alloc(&shelf->places, first->id, second->id,
						    &shelf->storage, sizeof(*place), job);
	pthread_mutex_unlock(&shelf->lock);
	if (place)
		pthread_mutex_lock(&place->lock);
	return place;
}

void pd_shelf_release(struct pd_shelved **place)
{
	if (*place)
		pthread_mutex_unlock(&(*place)->lock);
}

bool pd_shelve(struct pd_shelved *place, const struct pd_symtab *symtab, struct pd_job *job)
{
	if (!place)
		return false;
	copy_symtab(&place->symtab, symtab, job);
	/* After a failure the table may be incomplete, and other inputs go on. */
	place->is_loaded = !pd_failed(job);
	return place->is_loaded;
}

bool pd_unshelve(const struct pd_shelved *place, struct pd_symtab *symtab, struct pd_job *job)
{
	if (!place || !place->is_loaded)
		return false;
	copy_symtab(symtab, &place->symtab, job);
	return true;
}

void pd_shelf_free(struct pd_shelf *shelf)
{
	for (struct pd_hash_entry *entry = NULL; (entry = pd_hash_next(&shelf->places, entry));)
		pd_symtab_free(&((struct pd_shelved *)entry->pointer)->symtab);
	pd_hash_free(&shelf->places);
	pd_arena_free(&shelf->storage);
}
