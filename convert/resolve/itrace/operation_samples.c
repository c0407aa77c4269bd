/* The samples of an operation that Arm SPE sampled. */
#include "convert/resolve/itrace/sampler.h"

#define MISPREDICTED 1
#define PREDICTED 2

static void sample_access(struct pd_sampler *sampler, const struct pd_step *step,
			  struct pd_batch *batch)
{
	sampler->raw.addr = step->to;
	sampler->raw.data_src = step->operation.data_src;
	sampler->raw.phys_addr = step->operation.phys_addr;
	if (sampler->events.of[PD_DECODED_MEMORY])
		pd_sampler_add(sampler, PD_DECODED_MEMORY, step, batch);
	for (enum pd_decoded_event kind = PD_DECODED_L1D_ACCESS; sampler->spec.events >> kind;
	     kind++)
		if (sampler->events.of[kind] && (step->operation.events & pd_spe_event_of(kind)))
			pd_sampler_add(sampler, kind, step, batch);
}

/* A branch stack holds only taken branches. */
static void sample_branch(struct pd_sampler *sampler, const struct pd_step *step,
			  struct pd_batch *batch)
{
	u8 entry[PD_BRANCH_WORDS * sizeof(u64)];
	u32 events = step->operation.events;
	bool is_taken = !(events & PD_SPE_NOT_TAKEN);

	if (!sampler->spec.all_branches && !(sampler->spec.calls && pd_is_call(step->branch)) &&
	    !(sampler->spec.returns && step->branch == PD_BRANCH_RETURN))
		return;
	pd_put_branch(entry, step->ip, step->to, step->branch,
		      events & PD_SPE_MISPREDICTED ? MISPREDICTED : PREDICTED);
	sampler->raw.addr = is_taken ? step->to : 0;
	sampler->raw.branches = pd_branch_words(entry, is_taken);
	pd_sampler_add(sampler, PD_DECODED_BRANCHES, step, batch);
	sampler->raw.branches = (struct pd_words){ 0 };
}

/* A record stands for as many operations as the hardware lets pass between two. */
void pd_sample_operation(struct pd_sampler *sampler, struct pd_stream *stream,
			 const struct pd_step *step, struct pd_batch *batch)
{
	const struct pd_event *recorded = sampler->trace->event;
	const struct pd_itrace_spec *spec = &sampler->spec;
	struct pd_raw_sample *raw = &sampler->raw;
	u64 *unsampled = &stream->countdown.unsampled;
	u64 interval = recorded && pd_fixed_period(recorded) ? pd_fixed_period(recorded) : 1;

	raw->ip = step->ip;
	raw->weight = step->operation.latencies;
	raw->addr = raw->data_src = raw->phys_addr = 0;
	if (sampler->events.of[PD_DECODED_INSTRUCTIONS] &&
	    ++*unsampled >= (spec->period_is_time ? 1 : spec->period)) {
		raw->period = interval * *unsampled;
		*unsampled = 0;
		pd_sampler_add(sampler, PD_DECODED_INSTRUCTIONS, step, batch);
	}
	raw->period = interval;
	if (step->operation.data_src)
		sample_access(sampler, step, batch);
	else if (step->branch && sampler->events.of[PD_DECODED_BRANCHES])
		sample_branch(sampler, step, batch);
	else if (!step->branch && sampler->events.of[PD_DECODED_OTHER])
		pd_sampler_add(sampler, PD_DECODED_OTHER, step, batch);
}
