/* Whatever takes a capture's samples or records: a writer or an analyzer. */
#pragma once

#include "format/model/sample.h"

struct pd_switch;

/* Embed this first in your own state. Any hook but @close may be NULL; false means a failure. */
struct pd_consumer {
	unsigned parts; /* of enum pd_sample_part; @begin may still set it */
	/* Just before the first sample, or at the end: only then is a pipe's header known. */
	bool (*begin)(struct pd_consumer *self);
	/* Every sound record but samples, in time order and unfiltered. Some come before @begin. */
	bool (*record)(struct pd_consumer *self, const struct pd_record *record);
	/* Every sample that passes the filters. */
	bool (*sample)(struct pd_consumer *self, const struct pd_sample *sample);
	/* Every context switch, in time order. Some come before @begin. */
	bool (*context_switch)(struct pd_consumer *self, const struct pd_switch *change);
	/* Every sound sample record, after the samples that it gave: any number, or none. */
	bool (*sample_record)(struct pd_consumer *self, const struct pd_record *record);
	/* The capture's totals and warnings are complete by now. */
	bool (*finish)(struct pd_consumer *self);
	void (*close)(struct pd_consumer *self);
	/* It passes over nothing unknown, and needs the build ids that this host can vouch for. */
	bool copies_capture;
};

static inline void pd_consumer_close(struct pd_consumer *consumer)
{
	if (consumer)
		consumer->close(consumer);
}
