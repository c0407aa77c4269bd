/* The files that a job has found for itself, such as programs, which no output may replace. */
#pragma once

#include "format/base/hash.h"

#include <pthread.h>

/* It starts zeroed. */
struct pd_read_files {
	pthread_mutex_t lock;
	struct pd_hash by_inode; /* and device */
};

/* Any thread may call these. */
void pd_note_read_file(const char *path, struct pd_job *job);
/* By any of its names. */
bool pd_is_read_file(const char *path, struct pd_job *job);
