#include "writers/finisher.h"

struct finisher {
	struct pd_consumer consumer;
	const struct pd_write_job *job;
	bool (*write)(const struct pd_write_job *job);
};

static bool finish(struct pd_consumer *self)
{
	const struct finisher *finisher = (struct finisher *)self;

	return finisher->write(finisher->job);
}

static void close_finisher(struct pd_consumer *self)
{
	free(self);
}

struct pd_consumer *pd_finisher_open(const struct pd_write_job *job,
				     bool (*write)(const struct pd_write_job *job))
{
	struct finisher *finisher = pd_new(struct finisher, job->capture->error);

	if (!finisher)
		return NULL;
	*finisher = (struct finisher){ { .finish = finish, .close = close_finisher }, job, write };
	return &finisher->consumer;
}
