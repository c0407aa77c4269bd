/* Files from the servers in $DEBUGINFOD_URLS. The library is large, so it is loaded on demand. */
#pragma once

#include "format/model/capture.h"

enum pd_debuginfod_file {
	PD_DEBUGINFOD_CODE,
	PD_DEBUGINFOD_DEBUG
};

/* Fails if --debuginfod cannot work. */
bool pd_debuginfod_check(struct pd_job *job);
/* The path of the local copy, for the caller to free; NULL if no server has the file. */
char *pd_debuginfod_fetch(const struct pd_build_id *id, enum pd_debuginfod_file which,
			  struct pd_capture *capture);
