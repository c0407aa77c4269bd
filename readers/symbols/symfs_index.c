/* Every ELF file under --symfs by build id and name, for those not at their recorded paths. */
#include "format/base/elf_file.h"
#include "format/base/files.h"
#include "readers/symbols/paths.h"

#include <errno.h>
#include <fts.h>
#include <sys/stat.h>

#define MAX_ENTRIES 500000
#define QUICK_ENTRIES 5000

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
static void add_file(struct pd_dsos *dsos, const FTSENT *entry)
{
	struct pd_capture *capture = dsos->capture;
	struct pd_elf_file file;

	if (starts_as_elf(entry->fts_path, capture->job)) {
		if (pd_elf_open(&file, entry->fts_path, capture->job) && file.build_id.size)
			add_path(dsos, key_of_build(&file.build_id), entry->fts_path);
		pd_elf_close(&file);
		add_path(dsos, pd_hash_bytes(pd_span_of(entry->fts_name)), entry->fts_path);
	} else if (strstr(entry->fts_name, ".ko.")) {
		const struct pd_name *name = pd_module_name(capture, entry->fts_name);

		if (name)
			add_path(dsos, name->id, entry->fts_path);
	}
}

static int compare_names(const FTSENT **first, const FTSENT **second)
{
	return strcmp((*first)->fts_name, (*second)->fts_name);
}

/* It follows no link and enters no mount, so it stays out of a root file system's /proc. */
static void index_tree(struct pd_dsos *dsos, size_t limit)
{
	struct pd_capture *capture = dsos->capture;
	char *const roots[] = { (char *)dsos->options.symfs, NULL };
	FTS *tree = fts_open(roots, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_XDEV | FTS_NOCHDIR,
			     compare_names);
	size_t count = 0, done = dsos->symfs_entries;

	if (!tree) {
		pd_set_failure_errno(capture->job, "--symfs %s", roots[0]);
		return;
	}
	while (!pd_failed(capture->job) && count++ < limit) {
		const FTSENT *entry = fts_read(tree);

		if (!entry) { /* errno is 0 at the end */
			if (errno)
				pd_set_failure_errno(capture->job, "--symfs %s", roots[0]);
			break;
		}
		if (count > done && entry->fts_info == FTS_F &&
		    entry->fts_statp->st_size >= (off_t)sizeof(Elf32_Ehdr))
			add_file(dsos, entry);
	}
	if (count > MAX_ENTRIES)
		pd_capture_warn(capture,
				"only the first %d entries of --symfs were searched by build id",
				MAX_ENTRIES);
	dsos->symfs_entries = count > limit ? limit : MAX_ENTRIES;
	fts_close(tree);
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
