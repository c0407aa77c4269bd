/* The files that a job has found for itself and read, such as programs, which no output may
 * replace. */
#pragma once

#include "format/base/job.h"

void pd_note_read_file(const char *path, struct pd_job *job);
/* By any of its names. */
bool pd_is_read_file(const char *path, const struct pd_job *job);
