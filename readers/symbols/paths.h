/* Where the files of the recording machine are on this one. */
#pragma once

#include "readers/symbols/dsos.h"

/* These paths are for the caller to free, and NULL if there is no such place. */
/* @file in the folder for @id of one of the build-id caches, which count from 0. */
#define PD_CACHE_COUNT 3
char *pd_cache_path(const struct pd_dsos *dsos, unsigned cache, const struct pd_build_id *id,
		    const char *file);
/* @path under --symfs. It never leads outside, unless through a link and @may_follow_links. */
char *pd_symfs_path(const struct pd_dsos *dsos, const char *path, bool may_follow_links);

/* Reads the tree under --symfs for the next two: just its start, unless @is_thorough. */
void pd_symfs_index(struct pd_dsos *dsos, bool is_thorough);
/* The @rank-th file there that has @id, or NULL. */
const char *pd_symfs_file_with(struct pd_dsos *dsos, const struct pd_build_id *id, unsigned rank);
/* Likewise the compressed modules that are called @name, such as "[a_b]", whatever their build. */
const char *pd_symfs_packed_module(struct pd_dsos *dsos, const struct pd_name *name, unsigned rank);
