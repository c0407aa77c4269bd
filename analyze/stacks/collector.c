#include "analyze/stacks/collector.h"

#include "analyze/stacks/numbering.h"
#include "format/base/index.h"

struct collector {
	struct pd_consumer consumer;
	struct pd_job *job;
	struct pd_stacks *stacks;
	struct pd_numbering numbering;
	struct pd_hash owners; /* indices plus one */
	PD_VECTOR(u32) chain;
};

static bool take_sample(struct pd_consumer *self, const struct pd_sample *sample)
{
	struct collector *collector = (struct collector *)self;
	struct pd_stacks *stacks = collector->stacks;
	struct pd_stack_owner wanted = { .event = sample->event, .comm = sample->comm };
	const struct pd_stack_owner *owner =
		pd_find_or_push(&stacks->owners, &collector->owners, sample->event->index,
				(uintptr_t)sample->comm, wanted, collector->job);

	if (!owner || !pd_reserve(&collector->chain, (size_t)sample->depth + 1, collector->job))
		return false;
	collector->chain.items[0] = (u32)(owner - stacks->owners.items);
	if (!pd_number_callchain(&collector->numbering, sample, stacks->by_function,
				 collector->chain.items + 1))
		return false;
	return pd_chains_count(&stacks->counted,
			       (struct pd_chain){ collector->chain.items, sample->depth + 1 },
			       (struct pd_cost){ 1, sample->period }, collector->job);
}

static void close_collector(struct pd_consumer *self)
{
	struct collector *collector = (struct collector *)self;

	pd_hash_free(&collector->owners);
	pd_numbering_free(&collector->numbering);
	pd_free(collector->chain.items);
	pd_free(collector);
}

struct pd_consumer *pd_stack_collector_open(struct pd_stacks *stacks,
					    const struct pd_capture *capture)
{
	struct collector *collector = pd_new(struct collector, capture->job);

	if (!collector)
		return NULL;
	collector->consumer = (struct pd_consumer){ .parts = PD_PART_SYMBOL | PD_PART_CALLCHAIN,
						    .sample = take_sample,
						    .close = close_collector };
	collector->job = capture->job;
	collector->stacks = stacks;
	collector->numbering = (struct pd_numbering){ .stacks = stacks, .job = capture->job };
	stacks->capture = capture;
	return &collector->consumer;
}
