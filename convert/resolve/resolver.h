/* Turns records, fed in time order, into samples in their context. */
#pragma once

#include "format/model/filter.h"
#include "readers/symbols/dsos.h"

struct pd_resolver_options {
	struct pd_symbol_options symbols;
	struct pd_filter_options filter;
	enum pd_data_src_layout data_src_layout;
};

struct pd_resolver;

struct pd_resolver *pd_resolver_new(struct pd_capture *capture,
				    const struct pd_resolver_options *options);
void pd_resolver_free(struct pd_resolver *resolver);

/* Names the members of the events so far, and holds the filters against them. */
bool pd_resolver_take_in_events(struct pd_resolver *resolver);
/* Call before any sample is fed. @parts is of enum pd_sample_part. */
bool pd_resolver_start(struct pd_resolver *resolver, unsigned parts);

/* Starts to fetch what @records, which are to be fed soon, will need. It changes no result. */
void pd_resolver_expect(const struct pd_resolver *resolver, const struct pd_record *records,
			size_t count);
/* False after a failure, or if the record is damaged. It must last until its samples are taken. */
bool pd_resolver_feed(struct pd_resolver *resolver, const struct pd_record *record);
/* The next sample of the last record that passes the filters, or NULL. */
const struct pd_sample *pd_resolver_next(struct pd_resolver *resolver);
/* Whether @record is a context switch that says whose it is, and when. */
bool pd_resolver_switch(struct pd_resolver *resolver, const struct pd_record *record,
			struct pd_switch *change);
/* Adds the warnings that sum up the whole capture. */
void pd_resolver_finish(struct pd_resolver *resolver);

struct pd_dsos *pd_resolver_dsos(struct pd_resolver *resolver);
