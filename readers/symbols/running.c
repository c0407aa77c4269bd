#include "readers/symbols/running.h"

#include "format/base/clock.h"
#include "format/base/elf_file.h"
#include "format/base/files.h"
#include "readers/live/procfs.h"
#include "readers/symbols/host.h"
#include "readers/symbols/jit/jit.h"
#include "readers/symbols/paths.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/resource.h>
#include <unistd.h>

/* Each reads all of a process's links, and 'perf inject' leaves thousands of missing files. */
#define MAX_SCANS 256
#define MAX_PINS 8192
#define PROC_PATH_SIZE 64

static const char *proc_path(char path[PROC_PATH_SIZE], s32 pid, const char *file)
{
	snprintf(path, PROC_PATH_SIZE, "/proc/%d/%s", pid, file);
	return path;
}

/* Its pids are listed from the outermost namespace in. 0 if it is gone. */
static s32 read_inner_pid(s32 pid, struct pd_job *job)
{
	PD_SCOPED(pd_proc_close)
	struct pd_proc_file status = pd_proc_open(job, "/proc/%d/status", pid);
	const char *pids = pd_proc_find(&status, "NStgid");
	const char *tab = pids ? strrchr(pids, '\t') : NULL;

	return tab ? (s32)strtol(tab, NULL, 10) : status.file ? pid : 0;
}

/* A root folder, and the mounts under it. */
struct view {
	struct stat root, mounts;
};

static bool read_view(s32 pid, struct view *view)
{
	char path[PROC_PATH_SIZE];

	*view = (struct view){ 0 };
	stat(proc_path(path, pid, "ns/mnt"), &view->mounts);
	return !stat(proc_path(path, pid, "root"), &view->root);
}

static bool is_our_view(const struct view *view)
{
	struct view ours = { 0 };

	stat("/proc/self/ns/mnt", &ours.mounts);
	return !stat("/", &ours.root) && pd_is_same_file(&view->root, &ours.root) &&
	       pd_is_same_file(&view->mounts, &ours.mounts);
}

/* False if it is gone, or not ours to look at. Its @root is then left as it was. */
static bool examine(struct pd_process *process, struct view *view, struct pd_job *job)
{
	s32 inner_pid = read_inner_pid(process->pid, job);

	process->was_examined = true;
	if (!inner_pid || !read_view(process->pid, view))
		return false;
	process->is_running = true;
	process->inner_pid = inner_pid;
	process->root =
		is_our_view(view) ? NULL : pd_intern_format(job, "/proc/%d/root", process->pid);
	return true;
}

struct pd_process *pd_examine_process(struct pd_dsos *dsos, s32 pid)
{
	struct pd_process *process = pd_process_of(&dsos->processes, pid);
	struct view view;

	if (!process || process->was_examined)
		return process;
	process->was_examined = true;
	if (pd_is_recorded_process(dsos, pid))
		examine(process, &view, dsos->capture->job);
	return process;
}

char *pd_path_in_root(const struct pd_dsos *dsos, const struct pd_process *process,
		      const char *path)
{
	return process && process->root && *path == '/'
		       ? pd_format(dsos->capture->job, "%s%s", process->root->text, path)
		       : NULL;
}

static bool leads_to(int folder, const char *link, const char *path)
{
	char target[PATH_MAX];
	ssize_t length = readlinkat(folder, link, target, sizeof(target) - 1);

	target[PD_MAX(length, 0)] = 0;
	return pd_starts_with(target, path) &&
	       (!target[strlen(path)] || !strcmp(target + strlen(path), PD_DELETED));
}

/* Its owner may follow "exe", but only root the links in "map_files". */
char *pd_link_to_mapped(const struct pd_dsos *dsos, struct pd_process *process, const char *path)
{
	struct pd_job *job = dsos->capture->job;
	char place[PROC_PATH_SIZE], *link = NULL;

	if (!process || !process->is_running || process->scans++ >= MAX_SCANS)
		return NULL;
	if (leads_to(AT_FDCWD, proc_path(place, process->pid, "exe"), path))
		return pd_format(job, "%s", place);
	DIR *folder = opendir(proc_path(place, process->pid, "map_files"));

	if (!folder)
		return NULL;
	for (const struct dirent *entry; !link && (entry = readdir(folder));)
		if (leads_to(dirfd(folder), entry->d_name, path))
			link = pd_format(job, "%s/%s", place, entry->d_name);
	closedir(folder);
	return link;
}

char *pd_path_of_own_map(const struct pd_dsos *dsos, const struct pd_process *process)
{
	struct stat status;

	if (!process->is_running || (!process->root && process->inner_pid == process->pid))
		return NULL;
	char *path = pd_format(dsos->capture->job, "%s" PD_PERF_MAP_PATH,
			       process->root ? process->root->text : "", process->inner_pid);

	/* A link would be followed from our root, not from its own. */
	if (!path || (!lstat(path, &status) && S_ISREG(status.st_mode)))
		return path;
	pd_free(path);
	return NULL;
}

/* Takes over @fd, and returns a path to its file. Half of the descriptors stay free. */
static const struct pd_name *hold(struct pd_processes *processes, int fd)
{
	struct pd_job *job = processes->capture->job;
	struct rlimit limit;

	if (fd >= 0 && processes->pins.count < MAX_PINS && !getrlimit(RLIMIT_NOFILE, &limit) &&
	    (rlim_t)fd < limit.rlim_cur / 2 && pd_push(&processes->pins, fd, job))
		return pd_intern_format(job, "/proc/self/fd/%d", fd);
	pd_close(&fd);
	return NULL;
}

/* Without the namespace, what is mounted under the root would go with its last process. */
static void pin_root(struct pd_processes *processes, struct pd_process *process,
		     const struct view *view)
{
	struct pd_job *job = processes->capture->job;
	u64 root = pd_hash_words(view->root.st_dev, view->root.st_ino);
	const struct pd_name *pinned =
		pd_hash_get(&processes->roots_by_identity, view->mounts.st_ino, root);
	char path[PROC_PATH_SIZE];

	if (!pinned) {
		hold(processes,
		     open(proc_path(path, process->pid, "ns/mnt"), O_RDONLY | O_CLOEXEC));
		pinned = hold(processes, open(process->root->text, O_PATH | O_CLOEXEC));
		if (!pinned || !pd_push(&processes->pinned_roots, pinned, job))
			return;
		pd_hash_put(&processes->roots_by_identity, view->mounts.st_ino, root,
			    (void *)pinned, job);
	}
	process->root = pinned;
}

static bool is_mapped_file(const char *path, int fd, const struct pd_mmap *mmap, struct pd_job *job)
{
	PD_SCOPED(pd_elf_close) struct pd_elf_file file = { 0 };

	if (!mmap->build_id.size)
		return pd_is_mapped_inode(&mmap->inode, fd);
	return pd_elf_open(&file, path, job) && pd_build_ids_match(&mmap->build_id, &file.build_id);
}

static u64 date_of(const struct pd_name *path)
{
	struct stat status;

	return stat(path->text, &status) ? 0 : pd_nanoseconds(status.st_mtim);
}

bool pd_is_unchanged(const struct pd_pin *pin)
{
	return date_of(pin->path) == pin->date;
}

/* Takes over @path. */
static void try_to_pin(struct pd_dsos *dsos, struct pd_dso_data *dso_data, char *path,
		       const struct pd_mmap *mmap)
{
	struct pd_job *job = dsos->capture->job;
	int fd = path ? pd_open_regular(path, job) : -1;

	if (fd >= 0 && mmap && !is_mapped_file(path, fd, mmap, job))
		pd_close(&fd);
	pd_free(path);
	const struct pd_name *held = hold(&dsos->processes, fd);
	struct pd_pin *pin = held ? pd_arena_new(&dsos->capture->arena, struct pd_pin, job) : NULL;

	if (pin)
		*pin = (struct pd_pin){ held, date_of(held) };
	dso_data->pin = pin;
}

static void pin_file(struct pd_dsos *dsos, struct pd_dso_data *dso_data, struct pd_process *process,
		     const struct pd_mmap *mmap)
{
	const char *path = dso_data->dso.path->text;

	try_to_pin(dsos, dso_data, pd_path_in_root(dsos, process, path), mmap);
	if (!dso_data->pin)
		try_to_pin(dsos, dso_data, pd_format(dsos->capture->job, "%s", path), mmap);
	if (!dso_data->pin)
		try_to_pin(dsos, dso_data, pd_link_to_mapped(dsos, process, path), mmap);
}

struct pd_dso *pd_pin_mapping(struct pd_dsos *dsos, const struct pd_mmap *mmap)
{
	struct pd_job *job = dsos->capture->job;
	struct pd_dso *dso = pd_is_jitdump_marker(mmap) ? pd_dsos_find_jitdump(dsos, mmap)
							: pd_dsos_find_user(dsos, mmap, true);
	struct view view;

	if (!dso || pd_dso_data_of(dso)->pin ||
	    (dso->kind != PD_DSO_FILE && dso->kind != PD_DSO_JIT))
		return dso;
	struct pd_dso_data *dso_data = pd_dso_data_of(dso);
	struct pd_process *process = pd_process_of(&dsos->processes, mmap->pid);

	if (!process)
		return NULL;
	/* It may have entered a container since it was last seen. */
	if (examine(process, &view, job) && process->root)
		pin_root(&dsos->processes, process, &view);
	if (dso->kind == PD_DSO_FILE || dso_data->jitdump)
		pin_file(dsos, dso_data, process, mmap);
	else
		try_to_pin(dsos, dso_data, pd_path_of_own_map(dsos, process), NULL);
	return pd_failed(job) ? NULL : dso;
}
