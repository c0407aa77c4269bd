#include "analyze/symbols/host.h"

#include <linux/fs.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <sys/utsname.h>
#include <time.h>

static bool is(const struct pd_name *recorded, const char *ours)
{
	return recorded && !strcmp(recorded->text, ours);
}

bool pd_is_recording_host(const struct pd_capture *capture)
{
	struct utsname host;

	return !uname(&host) && is(capture->hostname, host.nodename) &&
	       is(capture->os_release, host.release) && is(capture->arch, host.machine);
}

static u64 nanoseconds(struct timespec time)
{
	return (u64)time.tv_sec * PD_NS_PER_SECOND + (u64)time.tv_nsec;
}

static u64 now(clockid_t clock)
{
	struct timespec time = { 0 };

	clock_gettime(clock, &time);
	return nanoseconds(time);
}

/*
 * A stream has no date, but its samples count from boot. If that was this boot, this is when the
 * latest was taken, give or take the drift between the clocks; if an earlier one, it is later.
 */
static u64 date_of_stream(const struct pd_capture *capture)
{
	u64 since_boot = now(CLOCK_MONOTONIC_RAW);

	return now(CLOCK_REALTIME) - since_boot + PD_MIN(capture->totals.last_time, since_boot);
}

static bool has_generation(int fd, u64 generation)
{
	/* Some file systems write an int and some a long. */
	union {
		unsigned low;
		long whole;
	} current = { .whole = 0 };

	return !generation || ioctl(fd, FS_IOC_GETVERSION, &current) ||
	       current.low == (u32)generation;
}

bool pd_is_recorded_file(const struct pd_capture *capture, const struct pd_inode *mapped, int fd)
{
	struct stat file;

	return !fstat(fd, &file) && file.st_ino == mapped->number &&
	       major(file.st_dev) == mapped->major && minor(file.st_dev) == mapped->minor &&
	       has_generation(fd, mapped->generation) &&
	       nanoseconds(file.st_mtim) <=
		       (capture->file_date ? capture->file_date : date_of_stream(capture));
}
