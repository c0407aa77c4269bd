/* The shared strings: a text is stored once, and its cells hold its number. */
#pragma once

#include "writers/xlsx/xml.h"
#include "writers/xlsx/zip.h"

/* It starts zeroed but for @target and the spool's job. Failures are left in the job. */
struct pd_strings {
	const struct pd_target *target;
	struct pd_spool items; /* as XML */
	u64 count;
	PD_VECTOR(u64) by_name; /* by its id: the number plus one, or 0 */
	struct pd_hash recent;
	struct pd_arena recent_storage;
	size_t recent_size;
	struct pd_buffer escaped, item;
};

#define PD_UNSHARED UINT64_MAX

/* These give PD_UNSHARED for a text that must be in its cell. */
u64 pd_share_text(struct pd_strings *strings, struct pd_span text);
u64 pd_share_name(struct pd_strings *strings, const struct pd_name *name);
/* What an <si> or <is> holds for @text. It lasts until the next call. */
struct pd_span pd_string_item(struct pd_strings *strings, struct pd_span text);

void pd_strings_write(struct pd_strings *strings, struct pd_zip *zip);
void pd_strings_free(struct pd_strings *strings);
