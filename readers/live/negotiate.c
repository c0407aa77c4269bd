#include "readers/live/negotiate.h"

#include "format/layout/binary.h"
#include "readers/live/procfs.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

#define PARANOID "perf_event_paranoid"

int pd_open_event(const struct pd_attr *attr, struct pd_event_place place, int leader_fd,
		  struct pd_job *job)
{
	PD_SCOPED(pd_buffer_free) struct pd_buffer bytes = { 0 };
	struct pd_binary_sink sink = pd_binary_sink(&bytes, PD_HOST_ORDER, job);
	struct pd_attr copy = *attr;

	pd_describe_attr(&(struct pd_walk){ .sink = &sink.end }, &copy, 0);
	if (pd_failed(job))
		return -1;
	return (int)syscall(SYS_perf_event_open, bytes.items, place.task, place.cpu, leader_fd,
			    PERF_FLAG_FD_CLOEXEC);
}

static bool is_forbidden(int code)
{
	return code == EACCES || code == EPERM;
}

static bool is_unsupported(int code)
{
	return code == ENOENT || code == ENXIO || code == ENODEV || code == EOPNOTSUPP;
}

static bool explain_ban(const struct pd_request *request, struct pd_event_place place,
			struct pd_job *job)
{
	long level = pd_kernel_setting(PARANOID, 0, job);
	bool counts_kernel = !(request->attr.flags & PD_ATTR_EXCLUDE_KERNEL);
	long needed = place.task < 0 ? 0 : counts_kernel ? 1 : 2;
	const char *deed = place.task < 0  ? "recording whole CPUs"
			   : counts_kernel ? "recording the kernel"
					   : "recording";

	if (level > needed)
		return pd_fail(job, PD_SYSTEM_FAILURE,
			       "kernel." PARANOID " is %ld, which forbids %s; run 'sudo sysctl "
			       "kernel." PARANOID "=%ld', or record as root or with CAP_PERFMON",
			       level, deed, needed);
	if (place.task > 0)
		return pd_fail(job, PD_SYSTEM_FAILURE,
			       "not allowed to record process %d; record as its owner or as root",
			       place.task);
	return pd_fail(job, PD_SYSTEM_FAILURE,
		       "recording is forbidden, though kernel." PARANOID " (%ld) allows it; a "
		       "container's seccomp profile or a security module may be the cause",
		       level);
}

bool pd_explain_refusal(const struct pd_request *request, struct pd_event_place place, int code,
			struct pd_job *job)
{
	const char *cause = strerror(code);

	if (is_forbidden(code))
		return explain_ban(request, place, job);
	if (code == ENOSYS)
		cause = "this kernel was built without CONFIG_PERF_EVENTS";
	else if (code == EMFILE)
		cause = "each event, thread and CPU needs a descriptor; raise 'ulimit -n'";
	else if (code == EOPNOTSUPP && request->attr.branch_sample_type)
		cause = "-b needs a hardware event, and a processor that records branches";
	else if (is_unsupported(code))
		cause = "this machine cannot sample it; cpu-clock works everywhere";
	return pd_fail(job, PD_SYSTEM_FAILURE, "cannot record %.*s: %s",
		       PD_SPAN_ARGUMENTS(request->name), cause);
}

static bool drop_flags(struct pd_attr *attr, u64 flags)
{
	bool had_some = attr->flags & flags;

	attr->flags &= ~flags;
	return had_some;
}

/* What older kernels and simpler PMUs do not know, the newest first. */
static bool drop_novelty(struct pd_request *request)
{
	struct pd_attr *attr = &request->attr;

	if ((attr->sample_type & PD_SAMPLE_READ) && drop_flags(attr, PD_ATTR_INHERIT))
		return true;
	if (attr->read_format & PD_READ_LOST) {
		attr->read_format &= ~(u64)PD_READ_LOST;
		return true;
	}
	return drop_flags(attr, PD_ATTR_BUILD_ID) || drop_flags(attr, PD_ATTR_EXCLUDE_GUEST) ||
	       drop_flags(attr, PD_ATTR_MMAP2 | PD_ATTR_COMM_EXEC);
}

static bool leave_out_kernel(struct pd_request *request, struct pd_capture *capture)
{
	if (request->levels_chosen || (request->attr.flags & PD_ATTR_EXCLUDE_KERNEL))
		return false;
	request->attr.flags |= PD_ATTR_EXCLUDE_KERNEL | PD_ATTR_EXCLUDE_HV;
	pd_capture_warn(capture,
			"only user space was recorded, as kernel." PARANOID " is %ld; 1 would "
			"allow the kernel too",
			pd_kernel_setting(PARANOID, 0, capture->job));
	return true;
}

static bool replace_cycles(struct pd_request *request, struct pd_capture *capture)
{
	struct pd_attr *attr = &request->attr;

	if (attr->type != PD_TYPE_HARDWARE || attr->config != PERF_COUNT_HW_CPU_CYCLES ||
	    attr->branch_sample_type)
		return false;
	attr->type = PD_TYPE_SOFTWARE;
	attr->config = PERF_COUNT_SW_CPU_CLOCK;
	attr->flags &= ~(pd_attr_precise_ip(attr) * PD_ATTR_PRECISE_ONE);
	request->name = pd_span_of("cpu-clock");
	pd_capture_warn(capture, "this machine cannot sample cycles, so cpu-clock was recorded");
	return true;
}

static bool weaken(struct pd_request *request, int code, struct pd_capture *capture)
{
	if (is_forbidden(code))
		return leave_out_kernel(request, capture);
	if (request->most_precise && pd_attr_precise_ip(&request->attr)) {
		request->attr.flags -= PD_ATTR_PRECISE_ONE;
		return true;
	}
	if (code == EINVAL)
		return drop_novelty(request);
	if (code == EOPNOTSUPP && drop_flags(&request->attr, PD_ATTR_EXCLUDE_GUEST))
		return true;
	return is_unsupported(code) && replace_cycles(request, capture);
}

bool pd_negotiate(struct pd_request *request, struct pd_capture *capture)
{
	int fd;

	while ((fd = pd_open_event(&request->attr, PD_OWN_PLACE, -1, capture->job)) < 0) {
		int code = errno;

		if (pd_failed(capture->job) || !weaken(request, code, capture))
			return pd_explain_refusal(request, PD_OWN_PLACE, code, capture->job);
	}
	close(fd);
	if (!(request->attr.flags & PD_ATTR_INHERIT))
		pd_capture_warn(capture, "threads and processes that started later are left out, "
					 "as :S follows them only from Linux 6.12 on");
	return !pd_failed(capture->job);
}
