/*
 * Hands each batch to every consumer, in the order in which they were added. Once a batch has
 * filled up, that happens on the job's second thread, while the first fills the next.
 */
#pragma once

#include "convert/drafters.h"
#include "convert/resolve/resolver.h"

struct pd_tee {
	struct pd_capture *capture;
	unsigned jobs;
	PD_VECTOR(struct pd_consumer *) consumers;
	struct pd_demand demand;
	struct pd_batch *filling;
	struct pd_tee_slot {
		struct pd_tee *tee;
		struct pd_batch *batch;
		bool has_draft;
	} slots[PD_WORKER_TASKS];
	size_t turn, depth; /* the slot of @filling, and how many are used */
	bool has_handed_over, has_passed_samples;
	const struct pd_target *target; /* of the writer among the consumers, if there is one */
	struct pd_drafters *drafters;
	u64 drafters_revision; /* of the header, when they opened */
	struct pd_notes notes; /* the consumers', until they are merged into the capture's */
};

/* @tee starts zeroed, and must not move. @jobs is the most threads to use, or 0. */
void pd_tee_init(struct pd_tee *tee, struct pd_capture *capture, unsigned jobs);
/* Gives it @filling, which is large, and which one who only wants the header can do without. */
bool pd_tee_start_batch(struct pd_tee *tee);
void pd_tee_free(struct pd_tee *tee);
/* Takes over @consumer, also on failure. It may be NULL, after a failure to make it. */
bool pd_tee_add(struct pd_tee *tee, struct pd_consumer *consumer);
/* Closes a consumer before it has begun. */
void pd_tee_drop(struct pd_tee *tee, struct pd_consumer *consumer);
bool pd_tee_begin(struct pd_tee *tee);
/* Puts a batch that was filled elsewhere in the place of @filling, which it returns. */
struct pd_batch *pd_tee_exchange(struct pd_tee *tee, struct pd_batch *full);
/* Passes on the batch that is full, and makes @filling an empty one. */
bool pd_tee_hand_over(struct pd_tee *tee);
/* Returns once the consumers have had everything so far, and no other thread is at work. */
void pd_tee_drain(struct pd_tee *tee);
bool pd_tee_finish(struct pd_tee *tee);

/* The second thread ends with them. */
void pd_tee_close_consumers(struct pd_tee *tee);
