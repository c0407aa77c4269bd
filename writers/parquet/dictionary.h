/* The distinct values of one column in one row group. No two entries are equal. */
#pragma once

#include "format/model/value.h"

/* Failures are left in @job. */
struct pd_dictionary {
	struct pd_job *job;
	u32 size;
	struct pd_buffer page; /* the entries, as the file has them */
	/* Names and numbers, by their bits. Most values come here, so slots are kept small. */
	struct pd_dictionary_slot {
		u64 bits;
		u32 place; /* the index plus one; 0 if the slot is free */
	} * slots;
	unsigned slot_bits;
	size_t slots_used;
	struct pd_hash texts; /* by a hash of their content */
	struct pd_buffer plain, valid;
};

struct pd_dictionary *pd_dictionary_new(struct pd_job *job);
void pd_dictionary_free(struct pd_dictionary *dictionary);

/* A dictionary holds numbers, or else text. This gives the index of any value as valid UTF-8. */
u32 pd_dictionary_add_text(struct pd_dictionary *dictionary, struct pd_value value);
/* Sets the indices of names or numbers while they are of @kind, and counts them. */
size_t pd_dictionary_add_run(struct pd_dictionary *dictionary, enum pd_value_kind kind,
			     const struct pd_value *values, size_t count, u64 *indices);

size_t pd_dictionary_memory(const struct pd_dictionary *dictionary);
/* The first and last of its texts, by their bytes. It must have one. */
void pd_dictionary_range(const struct pd_dictionary *dictionary, struct pd_span range[2]);
