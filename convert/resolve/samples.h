/* The resolver's state, and its part that makes each sample. resolver.c has the rest. */
#pragma once

#include "convert/resolve/details.h"
#include "convert/resolve/itrace/itrace.h"
#include "convert/resolve/scheduler.h"

#define PD_EVENT_PLANS 8

/* What all samples of one event have in common. */
struct pd_event_plan {
	const struct pd_event *event;
	u32 recorded;
	u64 period;
	enum pd_scheduling_role role; /* where the scheduler is followed */
	bool needs_line, needs_callchain, is_off_cpu;
	bool is_plain;	  /* it needs neither those, nor details, filters or the scheduler */
	size_t flat_size; /* of a plain sample that has only leading fields, and whose record is not
			     wanted */
};

struct pd_resolver {
	struct pd_capture *capture;
	const struct pd_demand *demand;
	struct pd_filter filter;
	struct pd_dsos dsos;
	struct pd_machine machine;
	struct pd_address_cache addresses;
	struct pd_stack_resolver stacks;
	struct pd_detail_resolver details;
	struct pd_scheduler scheduler;
	struct pd_itrace_request itrace_request;
	struct pd_itrace *itrace; /* NULL unless the capture has announced a trace */
	struct pd_off_cpu off_cpu;
	bool wants_off_cpu, follows_scheduler;
	size_t events_named;
	struct pd_hash counters; /* the last value read, by id and thread */
	struct pd_event_plan plans[PD_EVENT_PLANS],
		*plan; /* by event, and that of the last sample */
	struct pd_raw_sample raw;
	u64 samples_seen, late_samples;
};

/* Adds what a sample record gives. False if its fields do not fit its size. */
bool pd_resolve_sample(struct pd_resolver *resolver, const struct pd_record *record,
		       struct pd_batch *batch);
/* The same for the first of @records that are flat samples of the last event. Returns how many. */
size_t pd_resolve_flat_samples(struct pd_resolver *resolver, const struct pd_record *records,
			       size_t count, struct pd_batch *batch);
/* For pd_off_cpu.deliver. */
void pd_deliver_sample(void *context, const struct pd_sample *sample, struct pd_batch *batch);
