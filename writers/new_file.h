/* A file that is written out of sight, and then takes the place of a path whole. */
#pragma once

#include "format/base/job.h"

#include <sys/stat.h>

/* It starts zeroed. */
struct pd_new_file {
	char *path;	      /* that it will have */
	char *temporary_path; /* NULL while it has no name at all, as most file systems allow */
	bool must_be_copied;  /* into the earlier file, whose owner we cannot give it */
	bool replaces;
	bool reserves; /* blocks ahead of the writes */
	u64 expected, reserved;
};

/* Returns its descriptor, or -1 with errno set. It gets @mode less the umask. */
int pd_new_file_create(struct pd_new_file *file, const char *path, mode_t mode, struct pd_job *job);
/* Likewise, with the owner and permissions of the file at @path, which has @status. */
int pd_new_file_replace(struct pd_new_file *file, const char *path, const struct stat *status,
			struct pd_job *job);
/* Call before appending @size bytes. It is only for speed. */
void pd_new_file_expect(struct pd_new_file *file, int fd, size_t size);
/* Closes *@fd and puts the file in its place. False with errno set. */
bool pd_new_file_publish(struct pd_new_file *file, int *fd, struct pd_job *job);
/* Removes it unless it was published. */
void pd_new_file_free(struct pd_new_file *file);
