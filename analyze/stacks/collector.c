#include "analyze/stacks/collector.h"

struct collector {
	struct pd_consumer consumer;
	struct pd_stack_tree *tree;
};

static bool take_sample(struct pd_consumer *self, const struct pd_sample *sample)
{
	return pd_stack_tree_add(((struct collector *)self)->tree, sample);
}

static void close_collector(struct pd_consumer *self)
{
	free(self);
}

struct pd_consumer *pd_stack_collector_open(struct pd_stack_tree *tree, struct pd_job *job)
{
	struct collector *collector = pd_new(struct collector, job);

	if (!collector)
		return NULL;
	collector->consumer =
		(struct pd_consumer){ PD_PART_SYMBOL | PD_PART_CALLCHAIN, .sample = take_sample,
				      .close = close_collector };
	collector->tree = tree;
	return &collector->consumer;
}
