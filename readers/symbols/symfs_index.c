/* Every ELF file under --symfs by build id and name, for those not at their recorded paths. */
#include "format/base/elf_file.h"
#include "format/base/files.h"
#include "readers/symbols/paths.h"

#include <dirent.h>
#include <sys/stat.h>

#define MAX_ENTRIES 500000
#define QUICK_ENTRIES 5000

/* A walk of the tree, in the order of its names. */
struct walk {
	struct pd_dsos *dsos;
	dev_t device;
	size_t count, limit;
};

static u64 key_of_build(const struct pd_build_id *id)
{
	return pd_hash_bytes((struct pd_span){ id->bytes, PD_BUILD_ID_MAX });
}

static void add_path(struct pd_dsos *dsos, u64 key, const char *path)
{
	struct pd_capture *capture = dsos->capture;
	unsigned rank = 0;

	while (pd_hash_find(&dsos->symfs_files, key, rank))
		rank++;
	if (rank < PD_MAX_SYMFS_RANK)
		pd_hash_put(&dsos->symfs_files, key, rank,
			    (void *)pd_intern_text(capture->job, path), capture->job);
}

static bool starts_as_elf(const char *path, struct pd_job *job)
{
	PD_AUTO_CLOSE int fd = pd_open_regular(path, job);
	char magic[SELFMAG];

	return fd >= 0 && pd_read_all_at(fd, magic, SELFMAG, 0) && !memcmp(magic, ELFMAG, SELFMAG);
}

/* Unpacking thousands of modules for their build ids would take too long, so those go by name. */
static void add_file(struct pd_dsos *dsos, const char *path)
{
	struct pd_capture *capture = dsos->capture;
	struct pd_elf_file file;

	if (starts_as_elf(path, capture->job)) {
		if (pd_elf_open(&file, path, capture->job) && file.build_id.size)
			add_path(dsos, key_of_build(&file.build_id), path);
		pd_elf_close(&file);
		add_path(dsos, pd_hash_bytes(pd_span_of(pd_file_name(path))), path);
	} else if (strstr(pd_file_name(path), ".ko.")) {
		const struct pd_name *name = pd_module_name(capture, pd_file_name(path));

		if (name)
			add_path(dsos, name->id, path);
	}
}

static int compare_names(const struct dirent **first, const struct dirent **second)
{
	return strcmp((*first)->d_name, (*second)->d_name);
}

static int is_child(const struct dirent *entry)
{
	return strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
}

static void visit(struct walk *walk, const char *folder, const char *name);

/* musl has no fts, and glibc's crashes when memory runs out. */
static void visit_children(struct walk *walk, const char *folder)
{
	struct pd_job *job = walk->dsos->capture->job;
	struct dirent **entries;
	int count = scandir(folder, &entries, is_child, compare_names);

	if (count < 0) {
		pd_fail_if_exhausted(folder, job);
		return;
	}
	for (int i = 0; i < count; i++) {
		if (!pd_failed(job) && walk->count++ < walk->limit)
			visit(walk, folder, entries[i]->d_name);
		free(entries[i]);
	}
	free(entries);
}

/* It follows no link and enters no mount, so it stays out of a root file system's /proc. */
static void visit(struct walk *walk, const char *folder, const char *name)
{
	const char *slash = *pd_file_name(folder) ? "/" : "";
	PD_AUTO_FREE char *path =
		pd_format(walk->dsos->capture->job, "%s%s%s", folder, slash, name);
	struct stat status;

	if (!path || lstat(path, &status))
		return;
	if (S_ISDIR(status.st_mode) && status.st_dev == walk->device)
		visit_children(walk, path);
	else if (S_ISREG(status.st_mode) && walk->count > walk->dsos->symfs_entries &&
		 status.st_size >= (off_t)sizeof(Elf32_Ehdr))
		add_file(walk->dsos, path);
}

static void index_tree(struct pd_dsos *dsos, size_t limit)
{
	struct stat root;

	if (stat(dsos->options.symfs, &root))
		return;
	struct walk walk = { .dsos = dsos, .device = root.st_dev, .limit = limit };

	visit_children(&walk, dsos->options.symfs);
	if (limit == MAX_ENTRIES && walk.count > limit)
		pd_capture_warn(dsos->capture,
				"only the first %d entries of --symfs were searched by build id",
				MAX_ENTRIES);
	dsos->symfs_entries = walk.count > limit ? limit : MAX_ENTRIES;
}

void pd_symfs_index(struct pd_dsos *dsos, bool is_thorough)
{
	const char *symfs = dsos->options.symfs;
	size_t limit = is_thorough ? MAX_ENTRIES : QUICK_ENTRIES;

	/* The whole of this host is not a collection of files for one capture. */
	if (symfs && strcmp(symfs, "/") != 0 && dsos->symfs_entries < limit)
		index_tree(dsos, limit);
}

static const char *look_up(struct pd_dsos *dsos, u64 key, unsigned rank)
{
	const struct pd_name *path = pd_hash_get(&dsos->symfs_files, key, rank);

	return path ? path->text : NULL;
}

const char *pd_symfs_file_with(struct pd_dsos *dsos, const struct pd_build_id *id, unsigned rank)
{
	return id->size ? look_up(dsos, key_of_build(id), rank) : NULL;
}

const char *pd_symfs_file_named(struct pd_dsos *dsos, const char *name, unsigned rank)
{
	return look_up(dsos, pd_hash_bytes(pd_span_of(name)), rank);
}

const char *pd_symfs_packed_module(struct pd_dsos *dsos, const struct pd_name *name, unsigned rank)
{
	return look_up(dsos, name->id, rank);
}
