/*
 * The mappings of an address space, as a tree whose nodes are shared: a fork copies nothing, and
 * a new mapping costs the logarithm of their number. NULL is the empty tree.
 */
#pragma once

#include "format/model/dso.h"

struct pd_mapping {
	u64 start, end;
	u64 offset;	    /* in the dso, of @start */
	struct pd_dso *dso; /* NULL for a hole */
};

struct pd_maps;

struct pd_maps_search {
	const struct pd_maps *maps;
	u64 address;
};

/* Cuts back or replaces whatever @mapping overlaps. After a failure, *@maps can only be dropped. */
bool pd_maps_insert(struct pd_maps **maps, struct pd_mapping mapping, struct pd_job *job);
/* The mapping that starts last at or before @address, whether or not it reaches that far. */
const struct pd_mapping *pd_maps_at_or_before(const struct pd_maps *maps, u64 address);
/* Takes each down to the leaf for its address. They go in step, so their cache misses overlap. */
void pd_maps_narrow(struct pd_maps_search *searches, size_t count);
struct pd_maps *pd_maps_share(struct pd_maps *maps);
void pd_maps_drop(struct pd_maps *maps);

static inline const struct pd_mapping *pd_maps_find(const struct pd_maps *maps, u64 address)
{
	const struct pd_mapping *mapping = pd_maps_at_or_before(maps, address);

	return mapping && address < mapping->end && mapping->dso ? mapping : NULL;
}
