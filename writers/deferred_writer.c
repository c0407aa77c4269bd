#include "writers/deferred_writer.h"

struct deferred {
	struct pd_consumer consumer;
	const struct pd_target *target;
	bool (*write)(const struct pd_target *target);
};

static bool finish(struct pd_consumer *self)
{
	const struct deferred *deferred = (struct deferred *)self;

	return deferred->write(deferred->target);
}

static void close_deferred(struct pd_consumer *self)
{
	pd_free(self);
}

struct pd_consumer *pd_deferred_writer_open(const struct pd_target *target,
					    bool (*write)(const struct pd_target *target))
{
	struct deferred *deferred = pd_new(struct deferred, target->job);

	if (!deferred)
		return NULL;
	*deferred =
		(struct deferred){ { .finish = finish, .close = close_deferred }, target, write };
	return &deferred->consumer;
}
