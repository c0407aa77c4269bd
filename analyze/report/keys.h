/* Sort keys: the fields that tell one row of a report from another. */
#pragma once

#include "format/model/field.h"
#include "format/model/table.h"

#define PD_MAX_KEYS 32

/* It starts zeroed but for @context.job. */
struct pd_keys {
	struct pd_field_context context;
	struct pd_field_ref items[PD_MAX_KEYS];
	size_t count;
	struct pd_buffer text;
};

/* Takes perf's abbreviations. The field is NULL if there is none. */
struct pd_field_ref pd_key_named(struct pd_span word, struct pd_job *job);
/* Appends those in the comma-separated @list that it does not have yet. */
bool pd_keys_add(struct pd_keys *keys, const char *list);
/* Refuses keys that do not suit this kind of @rows, or need more than the @recorded bits. */
bool pd_keys_check(const struct pd_keys *keys, const struct pd_capture *capture,
		   enum pd_field_source rows, u64 recorded);
/* Of enum pd_sample_part. */
unsigned pd_keys_parts(const struct pd_keys *keys);
void pd_keys_free(struct pd_keys *keys);
/* Its index, or -1. */
int pd_keys_find(const struct pd_keys *keys, const char *name);
int pd_compare_keys(const struct pd_value *first, const struct pd_value *second, size_t count);
/* The text of @value as a name. */
struct pd_value pd_keys_intern(struct pd_keys *keys, struct pd_value value);

/* For a key that is no name: an unsigned number that sorts as it does among those of its kind. */
static inline u64 pd_key_rank(struct pd_value key)
{
	return key.kind == PD_ABSENT ? 0 : pd_rank_of_number(key.kind, key.number);
}

/* Absent values go last, and names by their bytes. */
static inline int pd_compare_key(struct pd_value first, struct pd_value second)
{
	if (first.kind != second.kind)
		return PD_COMPARE(second.kind, first.kind);
	if (first.kind == PD_NAME)
		return first.name == second.name ? 0 : strcmp(first.name->text, second.name->text);
	return PD_COMPARE(pd_key_rank(first), pd_key_rank(second));
}

/* Sets one of @values for each key: a name or a number, so that equal values have equal bits. */
static inline void pd_keys_get(struct pd_keys *keys, const struct pd_site *site,
			       struct pd_value *values)
{
	for (size_t i = 0, count = keys->count; i < count; i++) {
		const struct pd_field_ref *key = &keys->items[i];
		struct pd_value value;

		if (key->field->group && pd_field_is_recorded(key->field, site->sample->recorded))
			value = key->field->group(&keys->context, site);
		else
			value = pd_field_value(key, &keys->context, site);
		values[i] = value.kind > PD_NAME ? pd_keys_intern(keys, value) : value;
	}
}

static inline struct pd_column pd_key_column(const struct pd_field_ref *key)
{
	return (struct pd_column){ key->name->text,
				   key->member ? key->name->text : key->field->label,
				   PD_COLUMN_KEY };
}
