#include "readers/live/procfs.h"

#include "format/base/files.h"
#include "format/base/list.h"

#include <dirent.h>
#include <errno.h>

struct pd_proc_file pd_proc_open(struct pd_job *job, const char *path_format, ...)
{
	va_list arguments;

	va_start(arguments, path_format);
	PD_AUTO_FREE char *path = pd_vformat(job, path_format, arguments);
	va_end(arguments);
	FILE *file = path ? fopen(path, "re") : NULL;

	if (path && !file)
		pd_fail_if_exhausted(path, job);
	return (struct pd_proc_file){ .file = file, .job = job };
}

bool pd_proc_next_line(struct pd_proc_file *lines)
{
	if (!lines->file)
		return false;
	errno = 0;
	if (getline(&lines->line, &lines->capacity, lines->file) < 0)
		return errno == ENOMEM && !feof(lines->file) ? pd_no_memory(lines->job) : false;
	lines->line[strcspn(lines->line, "\n")] = 0;
	return true;
}

const char *pd_proc_find(struct pd_proc_file *lines, const char *label)
{
	while (pd_proc_next_line(lines)) {
		const char *colon = strchr(lines->line, ':');

		if (colon && pd_span_is(pd_trim(lines->line, colon), label))
			return colon + 1 + strspn(colon + 1, " \t");
	}
	return NULL;
}

void pd_proc_close(struct pd_proc_file *lines)
{
	if (lines->file)
		fclose(lines->file);
	free(lines->line);
}

long pd_kernel_setting(const char *name, long fallback, struct pd_job *job)
{
	PD_SCOPED(pd_proc_close)
	struct pd_proc_file setting = pd_proc_open(job, "/proc/sys/kernel/%s", name);

	return pd_proc_next_line(&setting) ? strtol(setting.line, NULL, 10) : fallback;
}

bool pd_list_tasks(pid_t pid, struct pd_tasks *tasks, struct pd_job *job)
{
	char path[32] = "/proc";
	u64 id;

	if (pid)
		snprintf(path, sizeof(path), "/proc/%d/task", pid);
	DIR *folder = opendir(path);

	if (!folder) {
		pd_fail_if_exhausted(path, job);
		return !pd_failed(job);
	}
	for (const struct dirent *entry; (entry = readdir(folder));)
		if (pd_parse_unsigned(pd_span_of(entry->d_name), &id) &&
		    !pd_push(tasks, (pid_t)id, job))
			break;
	closedir(folder);
	return !pd_failed(job);
}
