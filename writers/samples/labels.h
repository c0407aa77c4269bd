/* --label KEY=VALUE: constants that tell one capture's rows from another's. */
#pragma once

#include "writers/writer.h"

struct pd_label {
	const struct pd_name *key, *value;
};

/* It starts zeroed and ends with pd_free(labels.items). */
struct pd_labels {
	struct pd_label *items;
	size_t count, capacity;
};

/* Refuses a key that a reader could take for a field or for another label. */
bool pd_parse_labels(struct pd_labels *labels, const struct pd_target *target);
