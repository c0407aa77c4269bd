/* Where an object's symbols may come from. A wrong name is worse than none. */
#pragma once

#include "analyze/symbols/catalog.h"

/* Loads the image's symbols, or leaves the reason in its status. */
void pd_search_symbols(struct pd_catalog *catalog, struct pd_image *image);

/* Tries every place where an ELF file for the image may be. */
void pd_search_elf_files(struct pd_catalog *catalog, struct pd_image *image);
void pd_search_kernel(struct pd_catalog *catalog, struct pd_image *image);
void pd_search_module(struct pd_catalog *catalog, struct pd_image *image);

/* These paths are for the caller to free, and NULL if there is no such place. */
/* @file in the image's folder of perf's build-id cache. */
char *pd_cache_path(const struct pd_catalog *catalog, const struct pd_image *image,
		    const char *file);
/* @path under --symfs. It never leads outside, unless through a link and @may_follow_links. */
char *pd_symfs_path(const struct pd_catalog *catalog, const char *path, bool may_follow_links);
