#include "readers/live/counters.h"

#include "readers/live/negotiate.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <unistd.h>

struct opening {
	struct pd_open_counters *counters;
	const struct pd_counter_plan *plan;
	struct pd_capture *capture;
	const struct pd_request *refused; /* the last, with its place and errno */
	struct pd_event_place place;
	int code;
};

static void close_from(struct pd_open_counters *counters, size_t first)
{
	while (counters->fds.count > first)
		close(counters->fds.items[--counters->fds.count]);
}

/* Opens all of the requests or none. */
static bool open_place(struct opening *opening, struct pd_event_place place)
{
	struct pd_open_counters *counters = opening->counters;
	struct pd_job *job = opening->capture->job;
	size_t first = counters->fds.count;

	if (!pd_reserve(&counters->fds, first + counters->per_place, job))
		return false;
	pd_for_each(request, opening->plan->requests) {
		size_t leader = first + request->leader;
		int leader_fd = leader < counters->fds.count ? counters->fds.items[leader] : -1;
		int fd = pd_open_event(&request->attr, place, leader_fd, job);

		if (fd < 0) {
			opening->code = errno;
			opening->refused = request;
			opening->place = place;
			close_from(counters, first);
			return false;
		}
		counters->fds.items[counters->fds.count++] = fd;
	}
	return true;
}

static bool add_ring(struct opening *opening, int fd)
{
	struct pd_open_counters *counters = opening->counters;
	struct pd_job *job = opening->capture->job;

	if (!pd_reserve(&counters->rings, counters->rings.count + 1, job) ||
	    !pd_ring_map(&counters->rings.items[counters->rings.count], fd,
			 opening->plan->buffer_pages, job))
		return false;
	counters->rings.count++;
	return true;
}

/* Sends the descriptors from @first on, which are one CPU's, into one ring. */
static bool connect_to_ring(struct opening *opening, size_t first)
{
	const struct pd_open_counters *counters = opening->counters;
	struct pd_capture *capture = opening->capture;
	const int *fds = counters->fds.items;

	if (!add_ring(opening, fds[first]))
		return false;
	for (size_t i = first; i < counters->fds.count; i++) {
		u64 id;

		if ((i > first && ioctl(fds[i], PERF_EVENT_IOC_SET_OUTPUT, fds[first])) ||
		    ioctl(fds[i], PERF_EVENT_IOC_ID, &id))
			return pd_fail_errno(capture->job, "cannot set up the events");
		if (!pd_header_add_event_id(&capture->header,
					    capture->header.events.items[i % counters->per_place],
					    id))
			return false;
	}
	return true;
}

static bool explain_last_refusal(const struct opening *opening)
{
	return pd_explain_refusal(opening->refused, opening->place, opening->code,
				  opening->capture->job);
}

/* The kernel has taken these attrs before, so the fault is the CPU's: offline, or another kind. */
static bool is_fault_of_cpu(int code)
{
	return code == ENODEV || code == EINVAL || code == ENOENT;
}

static bool open_cpu(struct opening *opening, int cpu)
{
	size_t first = opening->counters->fds.count;

	pd_for_each(task, opening->plan->tasks) {
		if (open_place(opening, (struct pd_event_place){ *task, cpu }))
			continue;
		if (pd_failed(opening->capture->job))
			return false;
		if (opening->code == ESRCH)
			continue;
		if (!is_fault_of_cpu(opening->code))
			return explain_last_refusal(opening);
		pd_capture_warn(opening->capture,
				"CPU %d was left out: it has gone offline, or lacks these events",
				cpu);
		break;
	}
	return opening->counters->fds.count == first || connect_to_ring(opening, first);
}

bool pd_counters_open(struct pd_open_counters *counters, const struct pd_counter_plan *plan,
		      struct pd_capture *capture)
{
	struct opening opening = { counters, plan, .capture = capture };

	counters->per_place = plan->requests->count;
	pd_for_each(cpu, &plan->cpus->chosen)
		if (!open_cpu(&opening, *cpu))
			return false;
	return counters->rings.count || explain_last_refusal(&opening);
}

void pd_counters_switch(const struct pd_open_counters *counters, bool on)
{
	/* It fails only for an event whose task has ended. */
	pd_for_each(fd, &counters->fds)
		ioctl(*fd, on ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
}

u64 pd_counters_lost(const struct pd_open_counters *counters, const struct pd_requests *requests,
		     size_t index, struct pd_job *job)
{
	const size_t words_each = 3; /* value, id, lost; in a group, after the number of members */
	const struct pd_request *request = &requests->items[index % counters->per_place];
	size_t member = index % counters->per_place - request->leader;
	size_t count = 1 + words_each * counters->per_place;
	size_t end = request->attr.read_format & PD_READ_GROUP ? 1 + words_each * (member + 1)
							       : words_each;
	PD_AUTO_FREE u64 *words = pd_alloc(count, sizeof(u64), job);

	if (!words || !(request->attr.read_format & PD_READ_LOST) ||
	    read(counters->fds.items[index], words, count * sizeof(u64)) <
		    (ssize_t)(end * sizeof(u64)))
		return 0;
	return words[end - 1];
}

void pd_counters_close(struct pd_open_counters *counters)
{
	pd_for_each(ring, &counters->rings)
		pd_ring_unmap(ring);
	close_from(counters, 0);
	pd_free(counters->fds.items);
	pd_free(counters->rings.items);
}
