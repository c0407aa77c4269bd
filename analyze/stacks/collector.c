#include "analyze/stacks/collector.h"

#include "format/base/index.h"

struct collector {
	struct pd_consumer consumer;
	struct pd_job *job;
	struct pd_stacks *stacks;
	struct pd_hash owners, frames; /* indices plus one */
};

static const struct pd_name *symbol_name(const struct pd_frame *frame)
{
	return frame->symbol ? frame->symbol->name : NULL;
}

static bool is_same_line(const struct pd_source_line *first, const struct pd_source_line *second)
{
	return first && second ? first->file == second->file && first->line == second->line
			       : first == second;
}

static inline bool is_same_frame(const struct pd_frame *first, const struct pd_frame *second)
{
	return first->ip == second->ip && first->offset == second->offset &&
	       first->dso == second->dso && first->cpumode == second->cpumode &&
	       first->inlined == second->inlined && symbol_name(first) == symbol_name(second) &&
	       is_same_line(first->source, second->source);
}

static const void *keep(struct collector *collector, const void *item, size_t size)
{
	void *copy = item ? pd_arena_alloc(&collector->stacks->arena, size, collector->job) : NULL;

	return copy ? memcpy(copy, item, size) : NULL;
}

static bool add_frame(struct collector *collector, struct pd_frame frame)
{
	frame.symbol = keep(collector, frame.symbol, sizeof(*frame.symbol));
	frame.source = keep(collector, frame.source, sizeof(*frame.source));
	return !pd_failed(collector->job) &&
	       pd_push(&collector->stacks->frames, frame, collector->job);
}

static inline u32 find_child(struct collector *collector, u32 parent, const struct pd_frame *frame)
{
	struct pd_stacks *stacks = collector->stacks;
	u64 place = (uintptr_t)frame->dso + 31 * (u64)(uintptr_t)symbol_name(frame);

	for (u64 attempt = place;; attempt++) {
		struct pd_hash_entry *entry =
			pd_hash_add(&collector->frames, frame->ip, attempt, collector->job);

		if (!entry || (!entry->number && !add_frame(collector, *frame)))
			return PD_NO_NODE;
		if (!entry->number)
			entry->number = stacks->frames.count;
		if (is_same_frame(&stacks->frames.items[entry->number - 1], frame))
			return pd_stack_child(&stacks->tree, parent, (u32)entry->number - 1,
					      collector->job);
	}
}

static inline struct pd_frame function_of(const struct pd_frame *frame)
{
	return (struct pd_frame){ .dso = frame->dso,
				  .symbol = frame->symbol,
				  .cpumode = frame->cpumode,
				  .inlined = frame->inlined };
}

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
		const struct pd_frame *exact = &pd_callchain(sample)[i];
		struct pd_frame frame = stacks->by_function ? function_of(exact) : *exact;

		node = find_child(collector, node, &frame);
	}
	if (node != PD_NO_NODE)
		pd_cost_add(pd_stack_costs(&stacks->tree, node),
			    (struct pd_cost){ 1, sample->period });
	return node != PD_NO_NODE;
}

static void close_collector(struct pd_consumer *self)
{
	pd_hash_free(&((struct collector *)self)->owners);
	pd_hash_free(&((struct collector *)self)->frames);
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
	stacks->capture = capture;
	return &collector->consumer;
}
