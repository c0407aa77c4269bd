#include "readers/live/ring.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <sys/mman.h>
#include <unistd.h>

#define DEFAULT_SIZE (512 * 1024)
#define LARGEST_SIZE (1024 * 1024 * 1024)

static size_t page_size(void)
{
	return (size_t)sysconf(_SC_PAGESIZE);
}

static bool try_map(struct pd_ring *ring, int fd, size_t size)
{
	u8 *start = mmap(NULL, page_size() + size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

	if (start == MAP_FAILED)
		return false;
	*ring = (struct pd_ring){ (void *)start, start + page_size(), size };
	return true;
}

bool pd_ring_map(struct pd_ring *ring, int fd, unsigned pages, struct pd_job *job)
{
	if (pd_count_bits(pages) > 1 || pages > LARGEST_SIZE / page_size())
		return pd_fail(job, PD_BAD_USAGE, "-m %u: expected a power of two, up to %zu",
			       pages, LARGEST_SIZE / page_size());
	if (try_map(ring, fd, pages ? pages * page_size() : PD_MAX(DEFAULT_SIZE, page_size())))
		return true;
	if (errno == EPERM)
		return pd_fail(job, PD_SYSTEM_FAILURE,
			       "the buffers exceed what this user may lock; pass a smaller -m, or "
			       "raise kernel.perf_event_mlock_kb");
	return pd_fail_errno(job, "cannot map a buffer for the samples (see -m)");
}

void pd_ring_unmap(struct pd_ring *ring)
{
	munmap(ring->control, page_size() + ring->size);
}

bool pd_ring_drain(struct pd_ring *ring, struct pd_buffer *records, struct pd_job *job)
{
	/* Fences rather than atomics, which not every 32-bit host has for these 64-bit words. */
	volatile struct perf_event_mmap_page *control = ring->control;
	u64 head = control->data_head, tail = control->data_tail;

	__atomic_thread_fence(__ATOMIC_ACQUIRE);
	size_t size = (size_t)(head - tail), start = (size_t)tail & (ring->size - 1);
	size_t before_wrap = PD_MIN(size, ring->size - start);
	u8 *room = pd_buffer_extend(records, size, job);

	if (!room)
		return false;
	memcpy(mempcpy(room, ring->data + start, before_wrap), ring->data, size - before_wrap);
	__atomic_thread_fence(__ATOMIC_SEQ_CST);
	control->data_tail = head;
	return true;
}
