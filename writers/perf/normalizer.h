/*
 * Turns any capture into its normal form, which is the same whatever container it came in, and
 * which normalizing again leaves as it is. A backend stores that form: as perf.data, or as a dump.
 */
#pragma once

#include "writers/writer.h"

/*
 * Embed this first in your own state. False means a failure.
 *
 * @normal is a header of its own, of which these count: order, cpus_available, events (attr, ids,
 * name and layout; every attr.size is the same) and features. Those hold the event names, the build
 * ids and the origin, but nothing about the container: no aux index, compression or directory.
 */
struct pd_normal_backend {
	/* Records then wait in a scratch file, so that @head can come before them. */
	bool wants_head_first;
	/* Called once, when the input has ended. Otherwise that is after the last record. */
	bool (*head)(struct pd_normal_backend *self, const struct pd_header *normal);
	/* In the output's byte order, with round markers. The event is one of @normal's. */
	bool (*record)(struct pd_normal_backend *self, const struct pd_record *record);
	void (*close)(struct pd_normal_backend *self);
};

/* Takes over @backend, also on failure. */
struct pd_consumer *pd_normalizer_open(const struct pd_target *target,
				       struct pd_normal_backend *backend);
enum pd_order pd_normal_order(const struct pd_target *target);
