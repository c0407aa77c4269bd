/*
 * Making an input's samples those of the merged capture. Its events, dsos, symbols and lines are
 * replaced by the merged capture's own, one for each distinct thing, so the input can be closed.
 */
#pragma once

#include "format/model/batch.h"

/* What all inputs share. It starts zeroed but for @merged. */
struct pd_adopter {
	struct pd_capture *merged;
	struct pd_hash events; /* the merged capture's, by name; complete before any sample */

	pthread_mutex_t lock;			       /* for the rest */
	struct pd_hash dsos, symbols, lines, accesses; /* the merged capture's, by content */
	struct pd_arena storage;
};

/* One input's part. It starts zeroed. */
struct pd_adoption {
	struct pd_adopter *adopter;
	const struct pd_capture *input;
	PD_VECTOR(struct pd_event *) events; /* the merged capture's, by the index of the input's */
	struct pd_hash adopted; /* the merged capture's things, by the address of the input's */
};

/* Gives the merged capture the events of @input that it lacks, and the fields of the others. */
bool pd_merge_events(struct pd_adopter *adopter, const struct pd_capture *input);

/* These are for the thread that reads the input. */
bool pd_adoption_start(struct pd_adoption *adoption, struct pd_adopter *adopter,
		       const struct pd_capture *input);
bool pd_adopt_samples(struct pd_adoption *adoption, struct pd_batch *batch);

/* For the inputs in their order, once each has been read. Failures are left in the jobs. */
void pd_adopt_totals(struct pd_adoption *adoption);
void pd_adoption_free(struct pd_adoption *adoption);
void pd_adopter_free(struct pd_adopter *adopter);
/* Why an input's trace gave no samples matters only while no other input has any. */
void pd_adopt_why_undecoded(struct pd_capture *merged, const struct pd_trace_counts *part);
