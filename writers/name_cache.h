/* Each name is escaped once, and copied from then on. */
#pragma once

#include "format/base/names.h"

/* It starts zeroed but for the first three. */
struct pd_name_cache {
	/* Appends the escaped form, which is never empty. */
	bool (*escape)(void *context, struct pd_span name, struct pd_buffer *escaped);
	void *context;
	struct pd_error *error;
	PD_VECTOR(struct pd_span) by_id;
	struct pd_arena storage;
	struct pd_buffer scratch;
};

struct pd_span pd_name_cache_fill(struct pd_name_cache *cache, const struct pd_name *name);
/* For text that is not worth keeping. It lasts until the next call. */
struct pd_span pd_escape_once(struct pd_name_cache *cache, struct pd_span text);
void pd_name_cache_free(struct pd_name_cache *cache);

/* Empty after a failure. */
static inline struct pd_span pd_escaped(struct pd_name_cache *cache, const struct pd_name *name)
{
	if (name->id < cache->by_id.count && cache->by_id.items[name->id].data)
		return cache->by_id.items[name->id];
	return pd_name_cache_fill(cache, name);
}
