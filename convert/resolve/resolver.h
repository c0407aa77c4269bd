/* Turns records, fed in time order, into batches of samples in their context. */
#pragma once

#include "convert/resolve/itrace/spec.h"
#include "format/model/batch.h"
#include "format/model/filter.h"
#include "readers/symbols/dsos.h"

struct pd_resolver_options {
	struct pd_symbol_options symbols;
	struct pd_filter_options filter;
	struct pd_itrace_options itrace;
	enum pd_data_src_layout data_src_layout;
	const char *arch; /* or NULL */
	bool off_cpu;
};

/* What the consumers want, and so what goes into a batch beside the samples. */
struct pd_demand {
	unsigned parts; /* enum pd_sample_part */
	bool records, sample_records, switches;
	bool waits; /* of those switches, so that missing ones deserve a warning */
};

struct pd_resolver;

/* @demand may change until pd_resolver_start(). */
struct pd_resolver *pd_resolver_new(struct pd_capture *capture,
				    const struct pd_resolver_options *options,
				    const struct pd_demand *demand);
void pd_resolver_free(struct pd_resolver *resolver);
/* Names the dynamic fields of the events so far, and holds the filters against them. */
bool pd_resolver_take_in_events(struct pd_resolver *resolver);
/* Whether @record may give samples. The first that does waits until the consumers have begun. */
bool pd_resolver_gives_samples(const struct pd_resolver *resolver, const struct pd_record *record);
/* Call before that one is fed. */
bool pd_resolver_start(struct pd_resolver *resolver);
/*
 * Adds to @batch what @records give, until it is full. Returns how many it took: pass the rest
 * again, with an empty one.
 */
size_t pd_resolver_feed(struct pd_resolver *resolver, const struct pd_record *records, size_t count,
			struct pd_batch *batch);
/*
 * For a source of samples other than sample records. @raw has the fields in the sample_type of
 * @event, and comes in time order with the records that are fed.
 */
void pd_resolver_add_sample(struct pd_resolver *resolver, const struct pd_event *event,
			    enum pd_cpumode cpumode, const struct pd_raw_sample *raw,
			    struct pd_batch *batch);
/* The sample that was just added so, once more for @event. False if it is too rich to copy. */
bool pd_resolver_repeat_sample(struct pd_resolver *resolver, const struct pd_event *event,
			       u64 period, struct pd_batch *batch);
/* Adds what is still due at the end. False if the batch filled up first: call it again. */
bool pd_resolver_flush(struct pd_resolver *resolver, struct pd_batch *batch);
/* Adds the warnings that sum up the whole capture. */
void pd_resolver_finish(struct pd_resolver *resolver);

struct pd_dsos *pd_resolver_dsos(struct pd_resolver *resolver);
/* It may be added to until the first record is fed. */
struct pd_itrace_request *pd_resolver_itrace(struct pd_resolver *resolver);
struct pd_filter *pd_resolver_filter(struct pd_resolver *resolver);
