/* A format that stores a capture's normal form: perf.data, or a dump. */
#pragma once

#include "writers/writer.h"

/* Embed this first in your own state. False means a failure. */
struct pd_record_writer {
	/*
	 * The normalizer fills it in, and it is complete when @head is called. Of its members these
	 * count: order, cpus_available, events (every attr.size is the same) and features. Those
	 * hold the event names, the build ids and the origin, but nothing about the container.
	 */
	struct pd_header normal;
	/* Records then wait in a scratch file, so that @head can come before them. */
	bool wants_head_first;
	/* Called once, when the input has ended. */
	bool (*head)(struct pd_record_writer *self, const struct pd_header *normal);
	/* In the output's byte order, with round markers. The event is one of @normal's. */
	bool (*record)(struct pd_record_writer *self, const struct pd_record *record);
	/* If this is NULL, @normal stays for its owner to free. */
	void (*close)(struct pd_record_writer *self);
};

static inline enum pd_order pd_normal_order(const struct pd_target *target)
{
	if (target->options->endian == PD_ENDIAN_KEEP)
		return target->capture->header.order;
	return target->options->endian == PD_ENDIAN_BIG ? PD_BIG : PD_LITTLE;
}
