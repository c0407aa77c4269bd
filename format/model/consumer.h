/* Whatever takes a capture's samples or records: a writer or an analyzer. */
#pragma once

#include "format/model/sample.h"

/*
 * Embed this first in your own state. Any hook may be NULL, and false means a failure.
 *
 * Hooks are called one at a time, but those between @begin and @finish may run on another thread
 * while reading goes on. They may use their arguments, their own state, the capture's header and
 * the job, and may add notes. The rest of the capture is for @begin and @finish alone.
 */
struct pd_consumer {
	unsigned parts;	  /* of enum pd_sample_part; @begin may still set it */
	bool times_waits; /* so it must hear of those that cannot be timed */
	/*
	 * A writer's @begin may promise that each sample but the first gives the same text whatever
	 * came before, and no note. Copies of it then share the work; see convert/drafters.h.
	 */
	bool samples_stand_alone;
	/* Just before the first sample, or at the end: only then is a pipe's header known. */
	bool (*begin)(struct pd_consumer *self);
	/* Every sample that passes the filters, in time order: one by one, or else in runs. */
	bool (*sample)(struct pd_consumer *self, const struct pd_sample *sample);
	bool (*samples)(struct pd_consumer *self, const struct pd_sample *samples, size_t count);
	/* Every sound record but samples, in time order and unfiltered. Some come before @begin. */
	bool (*record)(struct pd_consumer *self, const struct pd_record *record);
	/* Every sound sample record, with those of its samples that passed: any number, or none. */
	bool (*sample_record)(struct pd_consumer *self, const struct pd_record *record,
			      const struct pd_sample *samples, size_t count);
	/* Every time that a thread leaves its CPU, in time order. */
	bool (*context_switch)(struct pd_consumer *self, const struct pd_switch *change);
	/* The capture's totals and warnings are complete by now. */
	bool (*finish)(struct pd_consumer *self);
	void (*close)(struct pd_consumer *self);
};

/* Calls whichever hook it has for @count samples, which is at least one. */
bool pd_consumer_take_samples(struct pd_consumer *consumer, const struct pd_sample *samples,
			      size_t count);

/* A consumer that asks for @parts, and does nothing but call @finish at the end. */
struct pd_consumer *pd_deferred_open(struct pd_job *job, unsigned parts,
				     bool (*finish)(void *context), void *context);

static inline void pd_consumer_close(struct pd_consumer *consumer)
{
	if (consumer && consumer->close)
		consumer->close(consumer);
}
