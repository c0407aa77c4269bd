/*
 * Making an input's samples those of the merged capture. Its events, dsos, symbols and lines are
 * replaced by the merged capture's own, one for each distinct thing, so the input can be closed.
 */
#pragma once

#include "format/model/batch.h"

/* It starts zeroed but for @merged. */
struct pd_adopter {
	struct pd_capture *merged;
	struct pd_hash events, dsos, symbols, lines,
		accesses; /* the merged capture's, by content */

	const struct pd_capture *input;
	PD_VECTOR(struct pd_event *) events_of_input;
	struct pd_hash adopted; /* the merged capture's things, by the address of the input's */
};

/* Pairs the events of @input with those so far, and with @may_add adds those that are new. */
bool pd_adopt_events(struct pd_adopter *adopter, const struct pd_capture *input, bool may_add);
/* For the samples of @batch from @first on, which are of the input whose events were last paired.
 */
bool pd_adopt_samples(struct pd_adopter *adopter, struct pd_batch *batch, size_t first);
/* Once it has been read to its end. */
bool pd_adopt_totals(struct pd_adopter *adopter);
void pd_adopter_free(struct pd_adopter *adopter);
