/* Names for code that is made at run time: from a jitdump, or else from a perf map. */
#pragma once

#include "readers/symbols/dsos.h"
#include "readers/symbols/jit/jitdump.h"

#define PD_JIT_NAME "[JIT] tid %d"
#define PD_PERF_MAP_PATH "/tmp/perf-%d.map"

/* A runtime announces its jitdump by mapping the file, which it calls "jit-PID.dump". */
bool pd_is_jitdump_marker(const struct pd_mmap *mmap);
/* For a marker, which is an ordinary mapping besides. */
struct pd_dso *pd_dsos_find_jitdump(struct pd_dsos *dsos, const struct pd_mmap *marker);
/* The dso of that process's anonymous code. */
struct pd_dso *pd_dsos_find_jit_code(struct pd_dsos *dsos, s32 pid);

/* Runtimes use these to map their code twice, once to write it and once to run it. */
static inline bool pd_is_memfd(struct pd_span path)
{
	return pd_span_starts_with(path, "/memfd:");
}

/*
 * If the jitdump has code at the frame's address, as of the latest sample, this moves @frame there
 * and names it. Returns whether that outcome, either way, holds for later samples too.
 */
bool pd_name_from_jitdump(struct pd_dsos *dsos, struct pd_dso *dso, struct pd_frame *frame);

/* A jitdump's history that came with the capture has all that its samples need. */
static inline struct pd_code_history *pd_code_history_of(const struct pd_dso_data *dso_data)
{
	return dso_data->stored ? &dso_data->stored->history : &dso_data->jitdump->history;
}

/* These load the dso's symbols, or leave the reason in its status. */
void pd_search_jitdump(struct pd_dsos *dsos, struct pd_dso_data *dso_data);
void pd_search_perf_map(struct pd_dsos *dsos, struct pd_dso_data *dso_data);

/* Warns, once for a capture, that a perf map has several names for one address. */
void pd_warn_of_overlap(struct pd_dsos *dsos, const struct pd_dso_data *dso_data);
