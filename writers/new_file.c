#include "writers/new_file.h"

#include "format/base/files.h"
#include "format/base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <linux/magic.h>
#include <sys/sendfile.h>
#include <sys/vfs.h>
#include <sys/xattr.h>
#include <unistd.h>

#define NAME_ATTEMPTS 100
#define DESCRIPTORS "/proc/self/fd"
#define ACL "system.posix_acl_access"
#define LONGEST_ACL 65536
#define FEWEST_RESERVED (1 << 20)
#define MOST_RESERVED (16 << 20)

static bool link_nameless(int fd, const char *path)
{
	char source[sizeof(DESCRIPTORS) + 16];

	snprintf(source, sizeof(source), DESCRIPTORS "/%d", fd);
	return !linkat(AT_FDCWD, source, AT_FDCWD, path, AT_SYMLINK_FOLLOW);
}

/* Names *@fd, or creates it if it is -1. Beside the file, as a rename cannot cross file systems. */
static bool take_temporary_name(struct pd_new_file *file, int *fd, mode_t mode, struct pd_job *job)
{
	int folder_length = (int)(pd_file_name(file->path) - file->path);

	for (int attempt = 0; attempt < NAME_ATTEMPTS; attempt++) {
		char *path = pd_format(job, "%.*s.pdconv-%d-%d.tmp", folder_length, file->path,
				       getpid(), attempt);

		if (!path)
			return false;
		if (*fd >= 0 ? link_nameless(*fd, path)
			     : (*fd = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode)) >=
				       0) {
			file->temporary_path = path;
			return true;
		}
		pd_free(path);
		if (errno != EEXIST)
			break;
	}
	return false;
}

/* It halves ext4's time for a write. Others gain less, and btrfs would stop compressing. */
static bool gains_by_reserving(int fd)
{
	struct statfs status;

	return !fstatfs(fd, &status) && status.f_type == EXT4_SUPER_MAGIC;
}

int pd_new_file_create(struct pd_new_file *file, const char *path, mode_t mode, struct pd_job *job)
{
	PD_AUTO_FREE char *folder = pd_format(job, "%s", path);
	int fd = -1;

	file->path = pd_format(job, "%s", path);
	if (!folder || !file->path)
		return -1;
	/* Not even SIGKILL leaves a nameless file behind, but only /proc can give it a name. */
	if (!access(DESCRIPTORS, X_OK))
		fd = open(dirname(folder), O_TMPFILE | O_RDWR | O_CLOEXEC, mode);
	if (fd < 0)
		take_temporary_name(file, &fd, mode, job);
	file->reserves = fd >= 0 && gains_by_reserving(fd);
	return fd;
}

/* Beside an ACL, the mode's group bits are only its mask; alone, they would open the file up. */
static bool copy_acl(const char *path, int fd, struct pd_job *job)
{
	PD_AUTO_FREE char *acl = pd_alloc(LONGEST_ACL, 1, job);

	if (!acl)
		return false;
	ssize_t size = getxattr(path, ACL, acl, LONGEST_ACL);

	if (size >= 0)
		return !fsetxattr(fd, ACL, acl, (size_t)size, 0);
	fremovexattr(fd, ACL); /* which the folder may have given it */
	return true;
}

static bool copy_access(const struct pd_new_file *file, int fd, const struct stat *earlier,
			struct pd_job *job)
{
	struct stat own;

	if (fstat(fd, &own))
		return false;
	if ((own.st_uid != earlier->st_uid || own.st_gid != earlier->st_gid) &&
	    fchown(fd, earlier->st_uid, earlier->st_gid))
		return false;
	return copy_acl(file->path, fd, job) && !fchmod(fd, earlier->st_mode & 0777);
}

int pd_new_file_replace(struct pd_new_file *file, const char *path, const struct stat *status,
			struct pd_job *job)
{
	char real_path[PATH_MAX];

	/* Replace what a link points at, not the link. */
	if (access(path, W_OK) || !realpath(path, real_path))
		return -1;
	int fd = pd_new_file_create(file, real_path, 0600, job);

	file->replaces = true;
	file->must_be_copied = fd >= 0 && !copy_access(file, fd, status, job);
	if (pd_failed(job))
		pd_close(&fd);
	return fd;
}

/*
 * Before a rename drops the earlier file, ext4 starts to write the new one, so that a power cut
 * does not lose both. It overlooks reserved blocks, so we do it, and the disk works meanwhile.
 */
static void start_writeback(const struct pd_new_file *file, int fd)
{
	if (file->replaces)
		sync_file_range(fd, 0, 0, SYNC_FILE_RANGE_WRITE);
}

void pd_new_file_expect(struct pd_new_file *file, int fd, size_t size)
{
	u64 start = file->expected;

	file->expected += size;
	if (!file->reserves || file->expected <= PD_MAX(file->reserved, FEWEST_RESERVED))
		return;
	start_writeback(file, fd);
	file->reserved = file->expected + PD_MIN(file->expected, MOST_RESERVED);
	file->reserves =
		!fallocate(fd, FALLOC_FL_KEEP_SIZE, (off_t)start, (off_t)(file->reserved - start));
}

/* The room is reserved first, so that a full disk leaves the earlier content. */
static bool copy_into_place(const struct pd_new_file *file, int fd)
{
	PD_AUTO_CLOSE int earlier = open(file->path, O_WRONLY | O_CLOEXEC);
	off_t size = lseek(fd, 0, SEEK_END), done = 0;

	if (earlier < 0 || size < 0 ||
	    (size && fallocate(earlier, FALLOC_FL_KEEP_SIZE, 0, size) && errno != EOPNOTSUPP))
		return false;
	while (done < size)
		if (sendfile(earlier, fd, &done, (size_t)PD_MIN(size - done, INT_MAX)) <= 0)
			return false;
	return !ftruncate(earlier, size) && !fsync(earlier);
}

bool pd_new_file_publish(struct pd_new_file *file, int *fd, struct pd_job *job)
{
	if (file->reserved) {
		if (ftruncate(*fd, (off_t)file->expected)) /* to give back the rest */
			return false;
		start_writeback(file, *fd);
	}
	if (file->must_be_copied)
		return copy_into_place(file, *fd);
	if (!file->temporary_path) {
		if (link_nameless(*fd, file->path))
			return true;
		/* Only a rename replaces a file in one step. */
		if (errno != EEXIST || !take_temporary_name(file, fd, 0, job))
			return false;
	}
	int closed = close(*fd);

	*fd = -1;
	if (closed || rename(file->temporary_path, file->path))
		return false;
	pd_free(file->temporary_path);
	file->temporary_path = NULL;
	return true;
}

void pd_new_file_free(struct pd_new_file *file)
{
	if (file->temporary_path)
		unlink(file->temporary_path);
	pd_free(file->temporary_path);
	pd_free(file->path);
}
