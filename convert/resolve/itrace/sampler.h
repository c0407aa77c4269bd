/* Makes samples of a trace's steps. */
#pragma once

#include "convert/resolve/address_cache.h"
#include "convert/resolve/itrace/call_stack.h"
#include "convert/resolve/itrace/cycle_shares.h"
#include "convert/resolve/itrace/events.h"
#include "convert/resolve/itrace/stream.h"
#include "convert/resolve/resolver.h"

#define PD_BRANCH_WORDS 3

/* It starts zeroed but for the first four. */
struct pd_sampler {
	struct pd_trace *trace;
	struct pd_resolver *resolver;
	struct pd_address_cache *addresses;
	struct pd_itrace_spec spec;
	struct pd_decoded_events events;
	bool follows_calls;
	bool has_sampled; /* whatever the filters then kept */

	struct pd_hash threads; /* struct pd_traced_thread, by tid */
	struct pd_cycle_rates cycle_rates;
	struct pd_raw_sample raw;
	u64 chain[2 * PD_MAX_TRACE_DEPTH];
	struct pd_known_size {
		const struct pd_dso *dso;
		u64 offset;
		u8 isa, size;
	} sizes[4096]; /* of instructions */
};

/* False if the batch filled up first: pass @step again, which is then what is left of it. */
bool pd_sample_flow(struct pd_sampler *sampler, struct pd_stream *stream, struct pd_step *step,
		    struct pd_batch *batch);
void pd_sample_operation(struct pd_sampler *sampler, struct pd_stream *stream,
			 const struct pd_step *step, struct pd_batch *batch);
/* The thread's callers are gone, as after an exec. */
void pd_sampler_forget_thread(struct pd_sampler *sampler, s32 tid);
void pd_sampler_free(struct pd_sampler *sampler);

/* Adds a sample of @kind with what @raw has so far, at the time and in the thread of @step. */
static inline void pd_sampler_add(struct pd_sampler *sampler, enum pd_decoded_event kind,
				  const struct pd_step *step, struct pd_batch *batch)
{
	const struct pd_event *event = sampler->events.of[kind];
	struct pd_raw_sample *raw = &sampler->raw;

	sampler->has_sampled = true;
	raw->attr = &event->attr;
	raw->id.pid = step->pid;
	raw->id.tid = step->tid;
	raw->id.cpu = raw->attr->sample_type & PD_SAMPLE_CPU ? step->cpu : 0;
	if (raw->attr->sample_type & PD_SAMPLE_TIME)
		raw->id.time = sampler->trace->has_time ? step->clock : step->when;
	pd_resolver_add_sample(sampler->resolver, event, step->cpumode, raw, batch);
}

/* Fills in one entry of a branch stack, which is little-endian on any host. */
static inline void pd_put_branch(u8 *entry, u64 from, u64 to, enum pd_branch_type type, u64 flags)
{
	pd_store(entry, 8, from, PD_LITTLE);
	pd_store(entry + 8, 8, to, PD_LITTLE);
	pd_store(entry + 16, 8, (u64)type << 20 | flags, PD_LITTLE);
}

static inline struct pd_words pd_branch_words(const u8 *entries, size_t count)
{
	return (struct pd_words){ .bytes = entries,
				  .count = count * PD_BRANCH_WORDS,
				  .order = PD_LITTLE };
}
