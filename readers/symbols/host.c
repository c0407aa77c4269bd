#include "readers/symbols/host.h"

#include "format/base/clock.h"
#include "readers/live/perf_clock.h"
#include "readers/live/procfs.h"

#include <inttypes.h>
#include <linux/fs.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

static bool is(const struct pd_name *recorded, const char *ours)
{
	return recorded && !strcmp(recorded->text, ours);
}

bool pd_is_recording_host(const struct pd_dsos *dsos)
{
	const struct pd_header *header = &dsos->capture->header;

	return is(header->hostname, dsos->host.nodename) &&
	       is(header->os_release, dsos->host.release) && is(header->arch, dsos->host.machine);
}

/*
 * A stream has no date, but its samples count from boot. If that was this boot, and their clock now
 * reads @since_boot, this is when the latest was taken; if an earlier one, it is later.
 */
static u64 date_of_stream(const struct pd_capture *capture, u64 since_boot)
{
	return pd_now(CLOCK_REALTIME) - since_boot + PD_MIN(capture->totals.last_time, since_boot);
}

/* Copying a capture renews its date, so perf's samples have a say too. */
static bool is_older_than_capture(const struct pd_capture *capture, u64 date)
{
	const struct pd_header *header = &capture->header;
	u64 since_boot = pd_now(CLOCK_MONOTONIC_RAW), latest = date_of_stream(capture, since_boot);
	/* perf's clock drifts from this one by some millionths of the uptime. */
	u64 doubt = PD_NS_PER_SECOND + since_boot / 5000;

	if (header->file_date)
		return date <= header->file_date &&
		       (date <= latest + doubt || !capture->totals.last_time ||
			!pd_header_feature(header, PD_FEATURE_VERSION));
	/* Reading that clock can take milliseconds, so only a close call does. */
	bool is_close = date + doubt >= latest && date <= latest + doubt && header->events.count;
	u64 exactly = is_close ? pd_read_perf_clock(&header->events.items[0]->attr) : 0;

	return date <= (exactly ? date_of_stream(capture, exactly) : latest);
}

/*
 * 'cp -p' gives new contents an old date, which only the status time shows. That also moves when
 * perf links the file into its cache, so it counts only for a file with no other link.
 */
static u64 date_of_contents(const struct stat *file)
{
	return PD_MAX(pd_nanoseconds(file->st_mtim),
		      file->st_nlink == 1 ? pd_nanoseconds(file->st_ctim) : 0);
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

/*
 * On btrfs and overlayfs, stat() gives another device than mappings show. So map the file, and see
 * what the kernel calls it there.
 */
static bool is_mapped_as(const struct pd_inode *mapped, int fd)
{
	void *page = mmap(NULL, 1, PROT_READ, MAP_PRIVATE, fd, 0);
	FILE *maps = page == MAP_FAILED ? NULL : fopen("/proc/self/maps", "re");
	char start[32], identity[64], line[256];
	bool matches = false;

	snprintf(start, sizeof(start), "%08" PRIxPTR "-", (uintptr_t)page);
	snprintf(identity, sizeof(identity), " %02" PRIx32 ":%02" PRIx32 " %" PRIu64 " ",
		 mapped->major, mapped->minor, mapped->number);
	while (maps && !matches && fgets(line, sizeof(line), maps))
		matches = pd_starts_with(line, start) && strstr(line, identity);
	if (maps)
		fclose(maps);
	if (page != MAP_FAILED)
		munmap(page, 1);
	return matches;
}

static bool is_same_inode(const struct pd_inode *mapped, const struct stat *file, int fd)
{
	return (file->st_ino == mapped->number && major(file->st_dev) == mapped->major &&
		minor(file->st_dev) == mapped->minor) ||
	       is_mapped_as(mapped, fd);
}

bool pd_is_mapped_inode(const struct pd_inode *mapped, int fd)
{
	struct stat file;

	return !fstat(fd, &file) && mapped->number && is_same_inode(mapped, &file, fd) &&
	       has_generation(fd, mapped->generation);
}

bool pd_is_recorded_file(const struct pd_capture *capture, const struct pd_dso_data *dso_data,
			 int fd)
{
	struct stat file;

	if (fstat(fd, &file))
		return false;
	/* Such a file is made after the samples, and its generation is made up. */
	if (dso_data->is_injected)
		return is_same_inode(&dso_data->inode, &file, fd) &&
		       date_of_contents(&file) <= capture->header.file_date;
	return pd_is_mapped_inode(&dso_data->inode, fd) &&
	       is_older_than_capture(capture, date_of_contents(&file));
}

/* The line is "pid (name) state ...", and its 22nd field is the start, in ticks since boot. */
bool pd_is_recorded_process(const struct pd_dsos *dsos, s32 pid)
{
	const struct pd_capture *capture = dsos->capture;

	if (pid <= 0 || !pd_is_recording_host(dsos))
		return false;
	PD_SCOPED(pd_proc_close)
	struct pd_proc_file status = pd_proc_open(capture->job, "/proc/%d/stat", pid);
	const char *field = pd_proc_next_line(&status) ? strrchr(status.line, ')') : NULL;

	for (int number = 2; field && number < 22; number++)
		field = strchr(field + 1, ' ');
	u64 boot = pd_now(CLOCK_REALTIME) - pd_now(CLOCK_BOOTTIME);
	u64 tick = PD_NS_PER_SECOND / (u64)sysconf(_SC_CLK_TCK);

	return field && is_older_than_capture(capture, boot + strtoull(field, NULL, 10) * tick);
}
