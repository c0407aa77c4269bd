/* The buffer that the kernel fills with one CPU's records. */
#pragma once

#include "format/base/job.h"

struct pd_ring {
	struct perf_event_mmap_page *control;
	const u8 *data;
	size_t size;
};

/* Maps the event @fd's buffer, of @pages or, if that is 0, of what an ordinary user may lock. */
bool pd_ring_map(struct pd_ring *ring, int fd, unsigned pages, struct pd_job *job);
void pd_ring_unmap(struct pd_ring *ring);
/* Moves the records that are there to the end of @records. */
bool pd_ring_drain(struct pd_ring *ring, struct pd_buffer *records, struct pd_job *job);
