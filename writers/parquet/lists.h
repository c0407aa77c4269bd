/* Callchains and branch stacks as lists, with a leaf for each member of their items. */
#pragma once

#include "format/model/field.h"
#include "writers/parquet/file.h"

void pd_parquet_define_items(struct pd_parquet *file, const struct pd_field_ref *ref);

/* These add @count rows to each of @field's @leaves. */
void pd_parquet_add_items(struct pd_parquet_column *leaves, const struct pd_field *field,
			  const struct pd_sample *samples, size_t count);
void pd_parquet_add_no_items(struct pd_parquet_column *leaves, const struct pd_field *field,
			     enum pd_parquet_level level, size_t count);
