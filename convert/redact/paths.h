/* Paths without their directories. */
#pragma once

#include "format/base/text.h"
#include "format/model/capture.h"
#include "format/model/filter.h"

/* It starts zeroed but for @job. */
struct pd_short_paths {
	struct pd_job *job;
	struct pd_hash by_path;	  /* by the original's id */
	struct pd_hash namesakes; /* how many paths have each short form, by its id */
};

/*
 * "/usr/lib/libc.so.6" becomes "/libc.so.6", and another file of that name "/2/libc.so.6". Names
 * that tell a kind of memory, such as "//anon", still do. NULL on failure.
 */
const struct pd_name *pd_shorten_path(struct pd_short_paths *paths, const struct pd_name *path);
/* The last part of an input's path, which may be a folder's and end in a slash. */
struct pd_span pd_input_file_name(const char *path);
/* For one of several inputs: "perf.data", and another of that name "2/perf.data". */
const struct pd_name *pd_shorten_input(struct pd_short_paths *paths, const struct pd_name *path);
/* The filters as a redacted output repeats them, whatever files its inputs have. */
struct pd_filter_options pd_shorten_filters(struct pd_filter_options filters, struct pd_job *job);
/* Once nothing more will be looked up: shortens the paths that would be embedded. */
bool pd_shorten_dsos(struct pd_capture *capture, struct pd_short_paths *paths);
void pd_short_paths_free(struct pd_short_paths *paths);
