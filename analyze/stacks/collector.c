#include "analyze/stacks/collector.h"

#include "analyze/stacks/numbering.h"
#include "format/base/index.h"

struct collector {
	struct pd_consumer consumer;
	struct pd_job *job;
	struct pd_stacks *stacks;
	struct pd_numbering numbering;
	struct pd_hash owners; /* indices plus one */
};

static bool take_sample(struct pd_consumer *self, const struct pd_sample *sample)
{
	struct collector *collector = (struct collector *)self;
	struct pd_stacks *stacks = collector->stacks;
	struct pd_stack_owner wanted = { .event = sample->event, .comm = sample->comm };
	const struct pd_stack_owner *owner =
		pd_find_or_push(&stacks->owners, &collector->owners, sample->event->index,
				(uintptr_t)sample->comm, wanted, collector->job);

	if (!owner)
		return false;
	u32 node =
		pd_stack_root(&stacks->tree, (u32)(owner - stacks->owners.items), collector->job);

	for (size_t i = sample->depth; i--;) {
		const struct pd_frame *frame = &pd_callchain(sample)[i];
		u32 label = stacks->by_function ? pd_number_function(&collector->numbering, frame)
						: pd_number_frame(&collector->numbering, frame);

		if (label == PD_NO_NODE)
			return false;
		node = pd_stack_child(&stacks->tree, node, label, collector->job);
	}
	if (node != PD_NO_NODE)
		pd_cost_add(pd_stack_costs(&stacks->tree, node),
			    (struct pd_cost){ 1, sample->period });
	return node != PD_NO_NODE;
}

static void close_collector(struct pd_consumer *self)
{
	pd_hash_free(&((struct collector *)self)->owners);
	pd_numbering_free(&((struct collector *)self)->numbering);
	pd_free(self);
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
