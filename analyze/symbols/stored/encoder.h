/* Writing embedded symbols. The same symbols always give the same bytes. */
#pragma once

#include "analyze/symbols/image.h"

struct pd_touched_symbol {
	u64 start; /* as an offset in its object */
	const struct pd_symbol *symbol;
	struct pd_span instruction_sizes;
};

struct pd_touched_image {
	const struct pd_image *image;
	PD_VECTOR(struct pd_touched_symbol) symbols;
};

/* Appends the feature's bytes. It sorts each image's symbols. */
bool pd_encode_embedded(struct pd_buffer *bytes, struct pd_touched_image *const *images,
			size_t count, struct pd_error *error);
