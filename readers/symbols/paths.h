/* Where the files of the recording machine are on this one. */
#pragma once

#include "format/base/text.h"
#include "readers/symbols/dsos.h"

/* A path that ends in a slash stays whole. */
static inline const char *pd_base_name(const char *path)
{
	return *pd_file_name(path) ? pd_file_name(path) : path;
}

/* What the kernel appends to the path of a file that no longer has it. */
#define PD_DELETED " (deleted)"

/* The dso's recorded path, without that. */
const char *pd_plain_path(const struct pd_dsos *dsos, const struct pd_dso *dso);

/* These paths are for the caller to free, and NULL if there is no such place. */
/* @file in the folder for @id of one of the build-id caches, which count from 0. */
#define PD_CACHE_COUNT 3
char *pd_cache_path(const struct pd_dsos *dsos, unsigned cache, const struct pd_build_id *id,
		    const char *file);
/* @path under --symfs. It never leads outside, unless through a link and @may_follow_links. */
char *pd_symfs_path(const struct pd_dsos *dsos, const char *path, bool may_follow_links);

/* Reads the tree under --symfs for the next three: just its start, unless @is_thorough. */
void pd_symfs_index(struct pd_dsos *dsos, bool is_thorough);
#define PD_MAX_SYMFS_RANK 8 /* copies of one build: stripped, debug, and both */
/* The @rank-th file there that has @id, or NULL. */
const char *pd_symfs_file_with(struct pd_dsos *dsos, const struct pd_build_id *id, unsigned rank);
/* Likewise the ELF files with that base name. */
const char *pd_symfs_file_named(struct pd_dsos *dsos, const char *name, unsigned rank);
/* Likewise the compressed modules that are called @name, such as "[a_b]", whatever their build. */
const char *pd_symfs_packed_module(struct pd_dsos *dsos, const struct pd_name *name, unsigned rank);
