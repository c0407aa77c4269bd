/* The small files and folders of /proc and /sys, any of which may vanish while it is read. */
#pragma once

#include "format/base/memory.h"

#include <stdio.h>
#include <sys/types.h>

struct pd_lines {
	FILE *file; /* NULL if it could not be opened, which makes it seem empty */
	char *line; /* without its newline */
	size_t capacity;
	struct pd_error *error;
};

struct pd_lines pd_lines_open(struct pd_error *error, const char *path_format, ...) PD_PRINTF(2);
bool pd_next_line(struct pd_lines *lines);
/* Reads on to a line "@label : VALUE", and returns the value, or NULL. */
const char *pd_find_labelled(struct pd_lines *lines, const char *label);
void pd_lines_close(struct pd_lines *lines);

/* The number in /proc/sys/kernel/@name, or @fallback. */
long pd_kernel_setting(const char *name, long fallback, struct pd_error *error);

struct pd_tasks {
	pid_t *items;
	size_t count, capacity;
};

/* Appends the threads of process @pid or, if that is 0, all processes. */
bool pd_list_tasks(pid_t pid, struct pd_tasks *tasks, struct pd_error *error);

static inline void pd_tasks_free(struct pd_tasks *tasks)
{
	free(tasks->items);
}
