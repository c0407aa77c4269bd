/* Samples as the rows of a Parquet file. Its schema follows from the options alone. */
#pragma once

#include "writers/parquet/file.h"
#include "writers/samples/selection.h"

/* It starts zeroed. */
struct pd_parquet_samples {
	struct pd_parquet file;
	struct pd_selection selection;
};

bool pd_parquet_define_samples(struct pd_parquet_samples *rows, const struct pd_target *target);
bool pd_parquet_add_samples(struct pd_parquet_samples *rows, const struct pd_sample *samples,
			    size_t count);
