/* Compares two normalized captures of one byte order, event by event and record by record. */
#pragma once

#include "analyze/exact/differences.h"

/* It starts zeroed, and then @differences is initialized. */
struct pd_exact {
	struct pd_differences differences;
	u64 base_records, new_records, differing_records, differing_events;
};

/* Also warns, in the document's notes, of header features that differ. */
bool pd_exact_compare_heads(struct pd_exact *exact, const struct pd_header *base,
			    const struct pd_header *new);
/* The next record of each; NULL for a capture that has ended. */
bool pd_exact_compare_records(struct pd_exact *exact, const struct pd_record *base,
			      const struct pd_record *new);
/* Adds the verdict to the document. */
bool pd_exact_finish(struct pd_exact *exact);

static inline void pd_exact_free(struct pd_exact *exact)
{
	pd_differences_free(&exact->differences);
}
