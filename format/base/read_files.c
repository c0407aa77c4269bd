#include "format/base/read_files.h"

#include "format/base/job.h"

#include <sys/stat.h>

void pd_note_read_file(const char *path, struct pd_job *job)
{
	struct pd_read_files *files = &pd_whole_job(job)->read_files;
	struct stat status;

	if (stat(path, &status))
		return;
	pthread_mutex_lock(&files->lock);
	pd_hash_add(&files->by_inode, status.st_dev, status.st_ino, job);
	pthread_mutex_unlock(&files->lock);
}

bool pd_is_read_file(const char *path, struct pd_job *job)
{
	struct pd_read_files *files = &pd_whole_job(job)->read_files;
	struct stat status;

	if (stat(path, &status))
		return false;
	pthread_mutex_lock(&files->lock);
	bool was_read = pd_hash_find(&files->by_inode, status.st_dev, status.st_ino);
	pthread_mutex_unlock(&files->lock);
	return was_read;
}
