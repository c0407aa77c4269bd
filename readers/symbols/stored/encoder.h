/* Writing embedded symbols. The same symbols always give the same bytes. */
#pragma once

#include "readers/symbols/dso_data.h"

struct pd_touched_symbol {
	u64 start; /* as an offset in its dso */
	const struct pd_symbol *symbol;
	struct pd_span instruction_sizes;
};

struct pd_touched_dso {
	const struct pd_dso_data *dso_data;
	PD_VECTOR(struct pd_touched_symbol) symbols;
};

/* Appends the feature's bytes. It sorts each dso's symbols. */
bool pd_encode_embedded(struct pd_buffer *bytes, struct pd_touched_dso *const *touched_dsos,
			size_t count, struct pd_job *job);
