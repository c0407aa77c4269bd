#include "format/model/consumer.h"

#include "format/model/batch.h"

#define LOOKAHEAD 32

/* A sample leads to its symbol and dso, and those to names. Each is likely to miss the cache. */
static PD_ALWAYS_INLINE void fetch_ahead(const struct pd_sample *sample)
{
	static const struct pd_symbol no_symbol;
	static const struct pd_dso no_dso;
	const struct pd_frame *later = &sample[LOOKAHEAD / 2].frame,
			      *soon = &sample[LOOKAHEAD / 4].frame;

	pd_prefetch_sample(sample, LOOKAHEAD, 0);
	__builtin_prefetch(later->symbol);
	__builtin_prefetch(later->dso);
	__builtin_prefetch((soon->symbol ? soon->symbol : &no_symbol)->name);
	__builtin_prefetch((soon->dso ? soon->dso : &no_dso)->name);
}

bool pd_consumer_take_samples(struct pd_consumer *consumer, const struct pd_sample *samples,
			      size_t count)
{
	if (consumer->samples)
		return consumer->samples(consumer, samples, count);
	for (size_t i = 0; consumer->sample && i < count; i++) {
		if (i + LOOKAHEAD < count)
			fetch_ahead(&samples[i]);
		if (!consumer->sample(consumer, &samples[i]))
			return false;
	}
	return true;
}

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
