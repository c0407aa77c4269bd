/* Sort keys: what tells one row of a report from another. To add one, list it in keys.c. */
#pragma once

#include "format/model/sample.h"
#include "format/model/table.h"

#define PD_MAX_KEYS 32

/* What a report's rows are made of. A key is for one of these, or for any. */
enum pd_key_scope {
	PD_SCOPE_ANY = 0,
	PD_SCOPE_BRANCHES = 1 << 0,
	PD_SCOPE_BLOCKS = 1 << 1,
};

/* Where a cost arose. */
struct pd_site {
	const struct pd_sample *sample;
	const struct pd_frame *frame; /* the sample's own, a caller's, or a branch's target */
	const struct pd_branch *branch;
	const struct pd_name *block;
};

struct pd_keys;

struct pd_key {
	const char *name, *label;
	/* A name or a number, so that equal values have equal bits. */
	struct pd_value (*get)(struct pd_keys *keys, const struct pd_site *site);
	u64 recorded_by; /* any of these sample_type bits; 0 if every sample has it */
	unsigned parts;	 /* enum pd_sample_part */
	enum pd_key_scope scope;
	bool needs_source_lines;
};

struct pd_feature_numbers {
	u64 *items;
	size_t count, capacity;
};

/* It starts zeroed but for @capture. */
struct pd_keys {
	struct pd_job *job;
	struct pd_capture *capture;
	const struct pd_key *items[PD_MAX_KEYS];
	size_t count;
	u64 interval; /* of "elapsed"; 0 if samples are counts, whose time is that already */
	u64 line_size;
	struct pd_feature_numbers sockets; /* by CPU */
	struct pd_buffer text;
	const struct pd_name *unknown;
	struct pd_hash places; /* names such as "main+0x10", by their two parts */
};

/* Takes perf's spellings and abbreviations. NULL if there is none. */
const struct pd_key *pd_key_named(struct pd_span word);

/* Appends those in the comma-separated @list that it does not have yet. */
bool pd_keys_add(struct pd_keys *keys, const char *list);
/* Refuses the keys that are not for @scope, or that need more than @recorded sample_type bits. */
bool pd_keys_check(const struct pd_keys *keys, unsigned scope, u64 recorded);
void pd_keys_free(struct pd_keys *keys);

/* Its index, or -1. */
int pd_keys_find(const struct pd_keys *keys, const char *name);
/* Absent values go last, and names by their bytes. */
int pd_compare_keys(const struct pd_value *first, const struct pd_value *second, size_t count);

/* Sets one of @values for each key. */
static inline void pd_keys_get(struct pd_keys *keys, const struct pd_site *site,
			       struct pd_value *values)
{
	u64 recorded = site->sample->recorded;

	for (size_t i = 0, count = keys->count; i < count; i++) {
		const struct pd_key *key = keys->items[i];

		values[i] = (key->recorded_by & recorded) || !key->recorded_by
				    ? key->get(keys, site)
				    : PD_NO_VALUE;
	}
}

static inline struct pd_column pd_key_column(const struct pd_key *key)
{
	return (struct pd_column){ key->name, key->label, PD_COLUMN_KEY };
}
