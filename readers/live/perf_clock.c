#include "readers/live/perf_clock.h"

#include "format/base/files.h"
#include "readers/live/negotiate.h"
#include "readers/live/ring.h"

#include <linux/perf_event.h>
#include <sys/mman.h>

/* Mapping a page makes the kernel write a record, which ends with its time. */
static u64 stamp_a_mapping(const struct pd_ring *ring)
{
	void *page = mmap(NULL, 1, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	u64 end = ((volatile struct perf_event_mmap_page *)ring->control)->data_head;

	if (page != MAP_FAILED)
		munmap(page, 1);
	return end && end <= ring->size ? pd_load_u64(ring->data + end - sizeof(u64), PD_HOST_ORDER)
					: 0;
}

u64 pd_read_perf_clock(const struct pd_attr *recorded)
{
	struct pd_attr attr = { .type = PD_TYPE_SOFTWARE,
				.size = PERF_ATTR_SIZE_VER3,
				.config = PERF_COUNT_SW_DUMMY,
				.sample_type = PD_SAMPLE_TIME,
				.flags = PD_ATTR_EXCLUDE_KERNEL | PD_ATTR_MMAP_DATA |
					 PD_ATTR_SAMPLE_ID_ALL |
					 (recorded->flags & PD_ATTR_USE_CLOCKID),
				.clockid = recorded->clockid };
	struct pd_job ignored = { 0 };
	PD_AUTO_CLOSE int fd = pd_open_event(&attr, PD_OWN_PLACE, -1, &ignored);
	struct pd_ring ring;

	if (fd < 0 || !pd_ring_map(&ring, fd, 1, &ignored))
		return 0;
	u64 time = stamp_a_mapping(&ring);

	pd_ring_unmap(&ring);
	return time;
}
