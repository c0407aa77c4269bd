/*
 * The bytes of a trace, from when they are read until they are decoded. perf copies each ring (a
 * queue) to the file in buffers, whenever it wakes. The kernel tells in AUX records where in that
 * ring each run of tracing ended, whose it was and whether any was lost. Cutting the buffers at
 * those places gives pieces.
 */
#pragma once

#include "convert/resolve/itrace/spooled_list.h"
#include "format/model/capture.h"

struct pd_piece {
	u64 position, size; /* in the store's bytes */
	u64 when;	    /* by which it had ended; see struct pd_sideband */
	u32 queue;
	s32 cpu, tid;	/* -1 if not known; a whole CPU's trace is of no one thread */
	bool continues; /* it goes on where the previous one of its queue ended */
	bool is_near_loss;
	bool is_raw; /* CoreSight's: it is of one source, and not in frames */
};

/* It starts as pd_aux_store_of() gives it. */
struct pd_aux_store {
	struct pd_capture *capture;
	bool lacks_offsets; /* its buffers are snapshots, and only their bytes tell their overlap */
	bool is_per_thread;
	bool is_sampled; /* as its decoder is */
	u64 reference;	 /* the clock when the first buffer was read */
	struct pd_spool bytes, links;
	struct pd_spooled_list runs;
	PD_VECTOR(struct pd_aux_queue *) queues;
	struct pd_hash queues_by_owner;
};

static inline struct pd_aux_store pd_aux_store_of(struct pd_capture *capture)
{
	return (struct pd_aux_store){ .capture = capture,
				      .bytes.job = capture->job,
				      .links.job = capture->job };
}

bool pd_aux_store_add_buffer(struct pd_aux_store *store, const struct pd_auxtrace *buffer,
			     struct pd_span bytes);
/* For an AUX record. */
bool pd_aux_store_add_run(struct pd_aux_store *store, const struct pd_record *record,
			  const struct pd_record_fields *fields, u64 when);
/* Once all are added: hands out the pieces in the order of their ends, and counts what was lost. */
bool pd_aux_store_cut(struct pd_aux_store *store, u64 last_when,
		      bool (*take)(void *context, const struct pd_piece *piece), void *context);
void pd_aux_store_free(struct pd_aux_store *store);
