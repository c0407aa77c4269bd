/* The small files and folders of /proc and /sys, any of which may vanish while it is read. */
#pragma once

#include "format/base/job.h"

#include <stdio.h>
#include <sys/types.h>

struct pd_proc_file {
	FILE *file; /* NULL if it could not be opened, which makes it seem empty */
	char *line; /* without its newline */
	size_t capacity;
	struct pd_job *job;
};

struct pd_proc_file pd_proc_open(struct pd_job *job, const char *path_format, ...) PD_PRINTF(2);
bool pd_proc_next_line(struct pd_proc_file *lines);
/* Reads on to a line "@label : VALUE", and returns the value, or NULL. */
const char *pd_proc_find(struct pd_proc_file *lines, const char *label);
void pd_proc_close(struct pd_proc_file *lines);

/* The number in /proc/sys/kernel/@name, or @fallback. */
long pd_kernel_setting(const char *name, long fallback, struct pd_job *job);

struct pd_tasks {
	pid_t *items;
	size_t count, capacity;
};

/* Appends the threads of process @pid or, if that is 0, all processes. */
bool pd_list_tasks(pid_t pid, struct pd_tasks *tasks, struct pd_job *job);

static inline void pd_tasks_free(struct pd_tasks *tasks)
{
	pd_free(tasks->items);
}
