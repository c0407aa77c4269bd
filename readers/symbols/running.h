/*
 * The files of a recorded process that is still running, by way of /proc. They may be in a
 * container, or deleted. A path from here is only a place to look: the file must prove itself.
 */
#pragma once

#include "readers/symbols/dsos.h"

/* Process @pid, with what /proc says of it if it is still running. NULL on failure. */
struct pd_process *pd_examine_process(struct pd_dsos *dsos, s32 pid);

/* These are for the caller to free, and NULL if there is no such place. */
/* @path, if the process has a root of its own. */
char *pd_path_in_root(const struct pd_dsos *dsos, const struct pd_process *process,
		      const char *path);
/* A link to the file that it mapped from @path, whatever has become of that since. */
char *pd_link_to_mapped(const struct pd_dsos *dsos, struct pd_process *process, const char *path);
/* Its perf map, under its own root and pid. */
char *pd_path_of_own_map(const struct pd_dsos *dsos, const struct pd_process *process);

/*
 * For a recording, as soon as the kernel reports @mmap: holds open what will be needed to name its
 * code, so that it outlasts the process, its container and the file's path. Returns its dso.
 */
struct pd_dso *pd_pin_mapping(struct pd_dsos *dsos, const struct pd_mmap *mmap);
bool pd_is_unchanged(const struct pd_pin *pin);
