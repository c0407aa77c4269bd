/*
 * Each distinct name is stored once, so equal names are equal pointers, and work on a name (such
 * as escaping it) can be remembered by its id. A name is arbitrary bytes, not always UTF-8.
 */
#pragma once

#include "format/base/hash.h"
#include "format/base/memory.h"

struct pd_name {
	u32 id; /* counts up from 0 */
	u32 length;
	char text[]; /* with a NUL after it */
};

/* It starts zeroed. */
struct pd_names {
	struct pd_hash by_text;
	struct pd_arena storage;
};

const struct pd_name *pd_intern(struct pd_names *names, struct pd_span text, struct pd_job *job);
const struct pd_name *pd_intern_format(struct pd_names *names, struct pd_job *job,
				       const char *format, ...) PD_PRINTF(3);
void pd_names_free(struct pd_names *names);

static inline struct pd_span pd_name_span(const struct pd_name *name)
{
	return (struct pd_span){ (const u8 *)name->text, name->length };
}
