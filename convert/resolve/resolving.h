/* A sample while it is being resolved. */
#pragma once

#include "convert/resolve/machine.h"
#include "format/model/batch.h"

struct pd_resolving {
	const struct pd_raw_sample *raw;
	const struct pd_words
		*user_chain; /* where that came in a record of its own; otherwise NULL */
	const struct pd_thread *thread;
	struct pd_sample *sample;
	struct pd_batch *batch; /* which takes all that the sample will point at */
};
