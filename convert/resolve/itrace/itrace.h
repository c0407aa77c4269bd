/*
 * The part of the resolver that turns a hardware trace into samples.
 *
 * The kernel hands over a trace only when a buffer fills or its thread stops, which may be any time
 * after the records of the same moment. So nothing can be put in order before the end:
 *
 *	records ─► hold ─┬► store ──► pieces ─► streams ─► merger ─► sampler ─► samples
 *	                 ├► sideband ──────────────┘          │
 *	                 └► spool ───────────────────────────┴► the same records, in their place
 */
#pragma once

#include "convert/resolve/address_cache.h"
#include "convert/resolve/resolver.h"

struct pd_itrace;

/* For the AUXTRACE_INFO @record. The first three arguments must outlast the result. */
struct pd_itrace *pd_itrace_open(struct pd_resolver *resolver, struct pd_machine *machine,
				 const struct pd_demand *demand, const struct pd_record *record,
				 const struct pd_itrace_request *request);
void pd_itrace_free(struct pd_itrace *itrace);

/* Whether it will decode the trace. If not, it only warns of that. */
bool pd_itrace_decodes(const struct pd_itrace *itrace);
/* Takes each later record. True if it keeps that, to give it back from pd_itrace_next(). */
bool pd_itrace_hold(struct pd_itrace *itrace, const struct pd_record *record);
/* Whether a copy of the capture is to have samples instead of @record. */
bool pd_itrace_replaces(const struct pd_itrace *itrace, const struct pd_record *record);
/* Call before the consumers begin. */
bool pd_itrace_add_events(struct pd_itrace *itrace);
/*
 * After the last record: adds the samples that are due before the next one that was held, and
 * returns that. NULL if the batch is full, and at the end.
 */
const struct pd_record *pd_itrace_next(struct pd_itrace *itrace, struct pd_address_cache *addresses,
				       struct pd_batch *batch);
/* Adds the warnings. */
void pd_itrace_finish(struct pd_itrace *itrace);
