#include "format/base/files.h"

#include "format/base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <unistd.h>

void pd_close(int *fd)
{
	if (*fd >= 0)
		close(*fd);
	*fd = -1;
}

bool pd_may_retry(int fd, short event)
{
	if (errno == EAGAIN && poll(&(struct pollfd){ .fd = fd, .events = event }, 1, -1) >= 0)
		return true;
	return errno == EINTR;
}

bool pd_write_all(int fd, struct pd_span bytes)
{
	while (bytes.size) {
		ssize_t written = write(fd, bytes.data, bytes.size);

		if (written < 0 && !pd_may_retry(fd, POLLOUT))
			return false;
		bytes = pd_span_after(bytes, written < 0 ? 0 : (size_t)written);
	}
	return true;
}

bool pd_read_all_at(int fd, void *bytes, size_t size, u64 offset)
{
	for (size_t done = 0; done < size;) {
		ssize_t got = pread(fd, (u8 *)bytes + done, size - done, (off_t)(offset + done));

		if (got == 0)
			errno = ENODATA;
		if (got <= 0 && errno != EINTR)
			return false;
		done += got < 0 ? 0 : (size_t)got;
	}
	return true;
}

static const char *scratch_folder(void)
{
	const char *folder = getenv("TMPDIR");

	return folder && *folder ? folder : "/tmp";
}

bool pd_scratch_failed(const char *action, struct pd_job *job)
{
	return pd_fail_errno(job, "cannot %s a temporary file in %s (TMPDIR picks another folder)",
			     action, scratch_folder());
}

int pd_open_scratch(struct pd_job *job)
{
	PD_AUTO_FREE char *path = pd_format(job, "%s/pdconv-XXXXXX", scratch_folder());

	if (!path)
		return -1;
	int fd = mkostemp(path, O_CLOEXEC);

	if (fd < 0)
		pd_scratch_failed("create", job);
	else
		unlink(path);
	return fd;
}

int pd_open_memory(struct pd_span bytes, struct pd_job *job)
{
	int fd = memfd_create("pdconv", MFD_CLOEXEC);

	if (fd < 0 || !pd_write_all(fd, bytes) || lseek(fd, 0, SEEK_SET)) {
		pd_set_failure_errno(job, "cannot make a file in memory");
		pd_close(&fd);
	}
	return fd;
}

void pd_fail_if_exhausted(const char *path, struct pd_job *job)
{
	if (errno == ENOMEM || errno == EMFILE || errno == ENFILE)
		pd_set_failure_errno(job, "cannot open %s", path);
}

int pd_open_regular(const char *path, struct pd_job *job)
{
	struct stat status;

	if (stat(path, &status) || !S_ISREG(status.st_mode))
		return -1;

	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);

	if (fd < 0)
		pd_fail_if_exhausted(path, job);
	return fd;
}
