/*
 * Each distinct name is stored once, so equal names are equal pointers, and work on a name (such
 * as escaping it) can be remembered by its id. A name is arbitrary bytes, not always UTF-8.
 */
#pragma once

#include "format/base/hash.h"
#include "format/base/memory.h"
#include "format/base/slots.h"

#include <pthread.h>

struct pd_name {
	u32 id; /* counts up from 0, in an order that must not reach the output */
	u32 length;
	char text[]; /* with a NUL after it */
};

/* It starts zeroed. */
struct pd_names {
	pthread_mutex_t lock;
	PD_VECTOR(const struct pd_name *) by_id;
	struct pd_slots by_text;
	struct pd_arena storage;
};

/* Any thread may call these. A name lasts as long as the job. NULL on failure. */
const struct pd_name *pd_intern(struct pd_job *job, struct pd_span text);
const struct pd_name *pd_intern_format(struct pd_job *job, const char *format, ...) PD_PRINTF(2);
#define pd_intern_text(job, text) pd_intern(job, pd_span_of(text))
/* Every id so far is below this. */
size_t pd_count_names(struct pd_job *job);
void pd_names_free(struct pd_names *names);

static inline struct pd_span pd_name_span(const struct pd_name *name)
{
	return (struct pd_span){ (const u8 *)name->text, name->length };
}

/* A hash table's key for a name that may be NULL. It fits in 32 bits. */
static inline u64 pd_name_key(const struct pd_name *name)
{
	return name ? (u64)name->id + 1 : 0;
}
