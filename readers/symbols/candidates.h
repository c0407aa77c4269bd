/* Deciding whether an ELF file is the one that was recorded, and keeping the best that are. */
#pragma once

#include "format/base/elf_file.h"
#include "readers/symbols/dsos.h"

/* What makes a file acceptable when there is no build id to hold it against. */
enum pd_trust {
	PD_NEEDS_BUILD_ID,
	PD_GIVEN_BY_USER,
	PD_SAME_INODE,	  /* which it must be even if there is one */
	PD_SAME_PATH,	  /* on this host; it too needs a build id */
	PD_PINNED,	  /* it proved itself when the recording opened it */
	PD_SAME_KERNEL,	  /* for our own vdso */
	PD_SAME_CHECKSUM, /* as in the debug link of the file that ran */
};

struct pd_candidates {
	struct pd_dsos *dsos;
	struct pd_dso_data *dso_data;
	const char *path;	     /* as recorded, but for " (deleted)" */
	struct pd_process *process;  /* one that had it, or NULL */
	struct pd_build_id build_id; /* the capture's, or else that of the first accepted file */
	bool is_on_recording_host;
	u32 debug_checksum;
	u64 offset_in_apk;	  /* where the mapping is of the APK itself */
	struct pd_elf_file code;  /* the one that ran */
	struct pd_elf_file debug; /* one with the symbols or debug information that it lacks */
};

bool pd_fits_architecture(const struct pd_capture *capture, const struct pd_elf_file *file);

/* Whether there is nothing left to look for. */
bool pd_candidates_complete(const struct pd_candidates *candidates);
/* @path may be NULL. */
void pd_candidates_try(struct pd_candidates *candidates, const char *path, enum pd_trust trust);
/* Steps of the search, in search_by_name.c. */
void pd_try_apks(struct pd_candidates *candidates);
void pd_try_by_name(struct pd_candidates *candidates);
/* Loads the dso's symbols from the files that were accepted, and closes them. */
void pd_candidates_finish(struct pd_candidates *candidates);
