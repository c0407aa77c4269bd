#include "format/base/names.h"

#include "format/base/job.h"

static struct pd_name *store(struct pd_names *names, struct pd_span text, struct pd_job *job)
{
	struct pd_name *name = pd_arena_alloc(&names->storage, sizeof(*name) + text.size + 1, job);

	if (!name)
		return NULL;
	name->id = (u32)names->by_text.count - 1;
	name->length = (u32)text.size;
	if (text.size)
		memcpy(name->text, text.data, text.size);
	return name;
}

static const struct pd_name *find_or_store(struct pd_names *names, struct pd_span text,
					   struct pd_job *job)
{
	u64 hash = pd_hash_bytes(text);

	for (u64 collisions = 0;; collisions++) {
		struct pd_hash_entry *entry = pd_hash_add(&names->by_text, hash, collisions, job);

		if (!entry)
			return NULL;
		const struct pd_name *name = entry->pointer;

		if (!name)
			return entry->pointer = store(names, text, job);
		if (name->length == text.size &&
		    (!text.size || !memcmp(name->text, text.data, text.size)))
			return name;
	}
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

void pd_names_free(struct pd_names *names)
{
	pd_hash_free(&names->by_text);
	pd_arena_free(&names->storage);
}
