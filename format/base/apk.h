/* The libraries inside an APK, which Android maps straight from the archive. */
#pragma once

#include "format/base/job.h"

/* As in "base.apk!/lib/arm64-v8a/libapp.so", which is how simpleperf names them. */
#define PD_IN_APK "!/"

/*
 * A file in memory with the member that such a @path names, of up to @largest bytes. Otherwise -1,
 * which is a failure only if memory or descriptors ran out.
 */
int pd_open_in_apk(const char *path, u64 largest, struct pd_job *job);

/* The uncompressed member that has the byte at @offset, and where its data starts; or NULL. */
const struct pd_name *pd_apk_member_at(const char *apk, u64 offset, u64 *start, struct pd_job *job);
