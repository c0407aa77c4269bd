/* Pairs the events of one run with those of the runs before, by their names. */
#pragma once

#include "analyze/diff/comparison.h"

/* It starts zeroed but for @diff and @report, and ends with pd_hash_free(&namesakes). */
struct pd_event_pairing {
	struct pd_diff *diff;
	const struct pd_document *report; /* of the run that is being added */
	struct pd_hash namesakes;	  /* by the id of the name that the report uses */
};

bool pd_pair_events(struct pd_event_pairing *pairing);

/*
 * The event that the next total or row called @name is about; NULL if it is left out, or @name is
 * NULL. A report tells events of one name apart only by their order, so go through it in order.
 */
struct pd_diff_event *pd_event_of_total(struct pd_event_pairing *pairing,
					const struct pd_name *name);
struct pd_diff_event *pd_event_of_row(struct pd_event_pairing *pairing, const struct pd_name *name);

/* After the last row: refuses a report whose cuts have spoiled that order. */
bool pd_check_namesakes(const struct pd_event_pairing *pairing);
