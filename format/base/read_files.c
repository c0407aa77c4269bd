#include "format/base/read_files.h"

#include <sys/stat.h>

void pd_note_read_file(const char *path, struct pd_job *job)
{
	struct stat status;

	if (!stat(path, &status))
		pd_hash_add(&job->read_files, status.st_dev, status.st_ino, job);
}

bool pd_is_read_file(const char *path, const struct pd_job *job)
{
	struct stat status;

	return !stat(path, &status) && pd_hash_find(&job->read_files, status.st_dev, status.st_ino);
}
