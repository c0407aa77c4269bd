/* The records that the kernel does not send, because their subjects were there before we were. */
#pragma once

#include "format/model/capture.h"

#include <sys/types.h>

struct pd_synthesis {
	struct pd_capture *capture;
	struct pd_buffer *records; /* appended to, in the host's byte order */
	bool with_data_maps;
};

/* The maps and build ids of the kernel and its modules. */
bool pd_synthesize_kernel(const struct pd_synthesis *synthesis);
/* The name of each thread. A process that has ended gives nothing. */
bool pd_synthesize_threads(const struct pd_synthesis *synthesis, pid_t pid);
bool pd_synthesize_maps(const struct pd_synthesis *synthesis, pid_t pid);
/* The total that @event lost under @id, as perf ends a recording with. */
bool pd_synthesize_loss(const struct pd_synthesis *synthesis, const struct pd_event *event, u64 id,
			u64 count);
bool pd_synthesize_round(struct pd_buffer *records, struct pd_job *job);
