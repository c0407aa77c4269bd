#include "format/base/names.h"

#include "format/base/job.h"

static struct pd_name *store(struct pd_names *names, struct pd_span text, struct pd_job *job)
{
	struct pd_name *name = pd_arena_alloc(&names->storage, sizeof(*name) + text.size + 1, job);

	if (!name || !pd_push(&names->by_id, name, job))
		return NULL;
	name->id = (u32)names->by_id.count - 1;
	name->length = (u32)text.size;
	if (text.size)
		memcpy(name->text, text.data, text.size);
	return name;
}

static const struct pd_name *find_or_store(struct pd_names *names, struct pd_span text,
					   struct pd_job *job)
{
	struct pd_slots *slots = &names->by_text;
	u32 hash = (u32)pd_hash_bytes(text);
	const struct pd_name *name;
	struct pd_slot *slot;

	if (!pd_slots_make_room(slots, job))
		return NULL;
	pd_for_each_slot(slot, slots, hash) {
		name = names->by_id.items[slot->number - 1];
		if (name->length == text.size &&
		    (!text.size || !memcmp(name->text, text.data, text.size)))
			return name;
	}
	name = store(names, text, job);
	if (name)
		pd_fill_slot(slots, slot, hash);
	return name;
}

const struct pd_name *pd_intern(struct pd_job *job, struct pd_span text)
{
	struct pd_names *names = &pd_whole_job(job)->names;

	pthread_mutex_lock(&names->lock);
	const struct pd_name *name = find_or_store(names, text, job);
	pthread_mutex_unlock(&names->lock);
	return name;
}

const struct pd_name *pd_intern_format(struct pd_job *job, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	PD_AUTO_FREE char *text = pd_vformat(job, format, arguments);
	va_end(arguments);
	return text ? pd_intern_text(job, text) : NULL;
}

size_t pd_count_names(struct pd_job *job)
{
	struct pd_names *names = &pd_whole_job(job)->names;

	pthread_mutex_lock(&names->lock);
	size_t count = names->by_id.count;
	pthread_mutex_unlock(&names->lock);
	return count;
}

void pd_names_free(struct pd_names *names)
{
	pd_free(names->by_id.items);
	pd_free(names->by_text.items);
	pd_arena_free(&names->storage);
}
