/* Every ELF file under --symfs by its build id, for those that are not at their recorded paths. */
#include "analyze/symbols/search.h"
#include "format/base/elf_file.h"
#include "format/base/files.h"

#include <errno.h>
#include <fts.h>
#include <sys/stat.h>

#define MAX_ENTRIES 500000
#define QUICK_ENTRIES 5000
#define MAX_RANK 8 /* copies of one build: stripped, debug, and both */

static u64 key_of_build(const struct pd_build_id *id)
{
	return pd_hash_bytes((struct pd_span){ id->bytes, PD_BUILD_ID_MAX });
}

static void add_path(struct pd_catalog *catalog, u64 key, const char *path)
{
	struct pd_capture *capture = catalog->capture;
	unsigned rank = 0;

	while (pd_hash_find(&catalog->symfs_files, key, rank))
		rank++;
	if (rank < MAX_RANK)
		pd_hash_put(&catalog->symfs_files, key, rank,
			    (void *)pd_capture_intern(capture, pd_span_of(path)), capture->error);
}

static bool starts_as_elf(const char *path, struct pd_error *error)
{
	PD_AUTO_CLOSE int fd = pd_open_regular(path, error);
	char magic[SELFMAG];

	return fd >= 0 && pd_read_all_at(fd, magic, SELFMAG, 0) && !memcmp(magic, ELFMAG, SELFMAG);
}

/* Unpacking thousands of modules for their build ids would take too long, so those go by name. */
static void add_file(struct pd_catalog *catalog, const FTSENT *entry)
{
	struct pd_capture *capture = catalog->capture;
	struct pd_elf_file file;

	if (starts_as_elf(entry->fts_path, capture->error)) {
		if (pd_elf_open(&file, entry->fts_path, capture->error) && file.build_id.size)
			add_path(catalog, key_of_build(&file.build_id), entry->fts_path);
		pd_elf_close(&file);
	} else if (strstr(entry->fts_name, ".ko.")) {
		const struct pd_name *name = pd_module_name(capture, entry->fts_name);

		if (name)
			add_path(catalog, name->id, entry->fts_path);
	}
}

static int compare_names(const FTSENT **first, const FTSENT **second)
{
	return strcmp((*first)->fts_name, (*second)->fts_name);
}

/* It follows no link and enters no mount, so it stays out of a root file system's /proc. */
static void index_tree(struct pd_catalog *catalog, size_t limit)
{
	struct pd_capture *capture = catalog->capture;
	char *const roots[] = { (char *)catalog->options.symfs, NULL };
	FTS *tree = fts_open(roots, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_XDEV | FTS_NOCHDIR,
			     compare_names);
	size_t count = 0, done = catalog->symfs_entries;

	if (!tree) {
		pd_error_set_errno(capture->error, "--symfs %s", roots[0]);
		return;
	}
	for (const FTSENT *entry;
	     !pd_failed(capture->error) && count++ < limit && (errno = 0, entry = fts_read(tree));)
		if (count > done && entry->fts_info == FTS_F &&
		    entry->fts_statp->st_size >= (off_t)sizeof(Elf32_Ehdr))
			add_file(catalog, entry);
	if (errno == ENOMEM)
		pd_no_memory(capture->error);
	if (count > MAX_ENTRIES)
		pd_capture_warn(capture,
				"only the first %d entries of --symfs were searched by build id",
				MAX_ENTRIES);
	catalog->symfs_entries = count > limit ? limit : MAX_ENTRIES;
	fts_close(tree);
}

void pd_symfs_index(struct pd_catalog *catalog, bool is_thorough)
{
	const char *symfs = catalog->options.symfs;
	size_t limit = is_thorough ? MAX_ENTRIES : QUICK_ENTRIES;

	/* The whole of this host is not a collection of files for one capture. */
	if (symfs && strcmp(symfs, "/") != 0 && catalog->symfs_entries < limit)
		index_tree(catalog, limit);
}

static const char *look_up(struct pd_catalog *catalog, u64 key, unsigned rank)
{
	const struct pd_name *path = pd_hash_get(&catalog->symfs_files, key, rank);

	return path ? path->text : NULL;
}

const char *pd_symfs_file_with(struct pd_catalog *catalog, const struct pd_build_id *id,
			       unsigned rank)
{
	return id->size ? look_up(catalog, key_of_build(id), rank) : NULL;
}

const char *pd_symfs_packed_module(struct pd_catalog *catalog, const struct pd_name *name,
				   unsigned rank)
{
	return look_up(catalog, name->id, rank);
}
