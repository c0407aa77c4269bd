/* Samples as the rows of a Parquet file. Its schema follows from the options alone. */
#pragma once

#include "writers/parquet/file.h"
#include "writers/samples/selection.h"

/* It starts zeroed. */
struct pd_parquet_samples {
	struct pd_parquet file;
	struct pd_selection selection;
	PD_VECTOR(size_t) first_leaves; /* by selected field */
	struct pd_field_context contexts[1 + PD_PARQUET_HELPERS];
	PD_VECTOR(struct pd_parquet_slice) slices; /* of the samples that are being added */
	bool has_stack_text;
	size_t stride_weight; /* of the samples since a stride ended */
};

bool pd_parquet_define_samples(struct pd_parquet_samples *rows, const struct pd_target *target);
void pd_parquet_samples_free(struct pd_parquet_samples *rows);
bool pd_parquet_add_samples(struct pd_parquet_samples *rows, const struct pd_sample *samples,
			    size_t count);
