/* Whether what this host has is what was recorded, where no build id can tell. */
#pragma once

#include "readers/symbols/dsos.h"

bool pd_is_recording_host(const struct pd_dsos *dsos);
/* Whether the process that has @pid now is old enough to be the one that had it in the capture. */
bool pd_is_recorded_process(const struct pd_dsos *dsos, s32 pid);
bool pd_is_mapped_inode(const struct pd_inode *mapped, int fd);
/* Whether @fd is the inode that was mapped, and has not been written since. */
bool pd_is_recorded_file(const struct pd_capture *capture, const struct pd_dso_data *dso_data,
			 int fd);
