#include "format/model/consumer.h"

struct deferred {
	struct pd_consumer consumer;
	bool (*finish)(void *context);
	void *context;
};

static bool finish_deferred(struct pd_consumer *self)
{
	const struct deferred *deferred = (struct deferred *)self;

	return deferred->finish(deferred->context);
}

static void close_deferred(struct pd_consumer *self)
{
	pd_free(self);
}

struct pd_consumer *pd_deferred_open(struct pd_job *job, unsigned parts,
				     bool (*finish)(void *context), void *context)
{
	struct deferred *deferred = pd_new(struct deferred, job);

	if (!deferred)
		return NULL;
	*deferred = (struct deferred){
		.consumer = { .parts = parts, .finish = finish_deferred, .close = close_deferred },
		.finish = finish,
		.context = context,
	};
	return &deferred->consumer;
}
