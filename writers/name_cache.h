/* Each name is escaped once, and copied from then on. */
#pragma once

#include "format/base/job.h"
#include "writers/output.h"

/* Copying whole blocks, and a little too much, is quicker than copying just enough. */
#define PD_COPY_BLOCK 64
/* Three names this long, and the text between them, fit in an output's room. */
#define PD_LONGEST_QUICK_NAME 1024

/* It starts zeroed but for the first three. */
struct pd_name_cache {
	/* Appends the escaped form, which is never empty. */
	bool (*escape)(void *context, struct pd_span name, struct pd_buffer *escaped);
	void *context;
	struct pd_job *job;
	PD_VECTOR(struct pd_span) by_id;
	struct pd_arena storage;
	u8 *next; /* in that, with @room bytes unused */
	size_t room;
	struct pd_buffer scratch;
};

struct pd_span pd_name_cache_fill(struct pd_name_cache *cache, const struct pd_name *name);
/* For text that is not worth keeping. It lasts until the next call. */
struct pd_span pd_escape_once(struct pd_name_cache *cache, struct pd_span text);
void pd_name_cache_free(struct pd_name_cache *cache);

/* Padded to whole blocks; empty after a failure. */
static inline struct pd_span pd_escaped(struct pd_name_cache *cache, const struct pd_name *name)
{
	if (name->id < cache->by_id.count && cache->by_id.items[name->id].data)
		return cache->by_id.items[name->id];
	return pd_name_cache_fill(cache, name);
}

/* @bytes must be padded to whole blocks, and at least one. */
static inline char *pd_put_padded(char *out, struct pd_span bytes)
{
	size_t copied = 0;

	do
		memcpy(out + copied, bytes.data + copied, PD_COPY_BLOCK);
	while ((copied += PD_COPY_BLOCK) < bytes.size);
	return out + bytes.size;
}

/* Writes what pd_escaped() gave at @out, a place in @output's room, and returns the next. */
static inline char *pd_put_escaped(struct pd_output *output, char *out, struct pd_span escaped)
{
	if (escaped.size <= PD_LONGEST_QUICK_NAME)
		return pd_put_padded(out, escaped);
	output->next = out;
	pd_output_write_long(output, escaped);
	return pd_output_room(output);
}
